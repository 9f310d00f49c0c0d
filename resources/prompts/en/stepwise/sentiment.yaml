# EGRM's sentimental caption. The reply is a plain one, whose subject then gets the complaint that the model finds
# most fitting. The options serve the things that resources/sarcasm/complaints.txt does not list.
question: Write a short caption for this picture.
opening: A
sampling: {max_tokens: 32, temperature: 0, stop: ["\n", "."]}
options: [A boring, A drab, A dismal, A useless, A shabby, A tacky, A grim, An awful]
