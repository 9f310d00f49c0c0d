-- A store as the first format stores it. Every release must read this file unchanged.
CREATE TABLE votes (
    number INTEGER PRIMARY KEY,
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
    rater TEXT NOT NULL, task TEXT NOT NULL, picture TEXT NOT NULL, captions TEXT NOT NULL,
    answer TEXT NOT NULL
);
CREATE INDEX votes_by_rater ON votes (task, rater, picture);
CREATE TABLE exported (
    question TEXT PRIMARY KEY, task TEXT NOT NULL, picture TEXT NOT NULL, captions TEXT NOT NULL
);
INSERT INTO votes VALUES
    (1, '2027-01-02T12:00:00Z', 'crowd-W1', 'pair', 'ab12', '["Moo", "猫"]', '{"choice":2,"reason":"a cat"}'),
    (2, '2027-01-02T12:01:00Z', 'page-0123456789ab', 'criteria', 'ab12', '["Lovely"]',
     '{"ratings":[{"sarcasticness":4.3,"relation":5.0,"humor":0.0,"grammaticality":1.0,"overall":2.0}]}');
INSERT INTO exported VALUES ('q1', 'pair', 'ab12', '["Moo", "猫"]');
PRAGMA user_version = 1;
