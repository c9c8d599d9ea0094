"""NSP-tuning: a few labelled examples teach the next-sentence head a task.

A text with L labels gives L pairs, of which the right one is positive. They share a batch, and the loss is
binary cross-entropy on each margin. The epoch with the best dev accuracy is kept, and the lower loss breaks a
tie. One step is not the paper's: the head's bias is shifted before training, as `learner` explains.

The ablations deal a text's pairs into different batches ("decoupled"), take a softmax over them ("softmax"),
start the head from random weights ("fresh-head"), or put a new linear layer in its place ("linear-head").
"""
