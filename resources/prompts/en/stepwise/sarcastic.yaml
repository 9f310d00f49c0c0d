# Told to be sarcastic, a small model mostly is not. Once it has begun in that tone, it carries on in it. The
# openings are many, and no two start with the same two words, so that none becomes a habit. Those that
# announce something lead on to what is shown, whereas "Good thing" or "So glad" often go on sincerely.
question: |-
  Sarcastic captions, which praise what is dull or annoying in a picture and mean the opposite.

  Picture: A line of cars is waiting on a highway in the rain.
  Caption: Ah, the freedom of the open road, at two miles an hour.

  Picture: A plate with two carrots and a leaf of lettuce.
  Caption: Wow, two whole carrots. I'll never finish all that.

  Picture: A dog is asleep on the sofa by the front door.
  Caption: Thank goodness we have a guard dog. The burglars might trip on him.

  Picture: A small hotel room with a window facing a brick wall.
  Caption: So glad I paid extra for the view of the bricks.

  Picture: {{ description }}
  Caption:
openings:
  - Oh good,
  - Oh great,
  - Oh wonderful,
  - Oh joy,
  - Oh perfect,
  - Oh sure,
  - Ah yes,
  - Wow,
  - Gee,
  - "Truly breathtaking:"
  - Brilliant, just what
  - Nothing says
  - Well, would you look at that,
  - "Just what I always wanted:"
  - "Exactly what the world needed:"
  - "Breaking news:"
  - Alert the media,
  - Call the newspapers,
  - Thanks so much for
  - I just love
  - How thrilling,
  - Drop everything,
  - "Behold, the wonder of the age:"
  - Lucky me,
  - Be still, my heart.
  - Stop the presses,
  - Try to contain your excitement,
  - "Living the dream:"
  - Another thrilling day of
  - Because who doesn't love
  - What could be more fun than
  - Hold the front page,
chat: false
# The adapter for jokes drops the sarcasm after a few words.
tuned: false
sampling: {max_tokens: 24, temperature: 0.6, top_k: 50, top_p: 0.92, stop: ["\n"]}
least_items: 5
