"""A tagger with one mistake. Try `kb run -- python examples/tagger.py`."""

import torch
from torch import nn


class Tagger(nn.Module):
    def __init__(self, hidden=48, tags=9):
        super().__init__()
        self.lstm = nn.LSTM(32, hidden, batch_first=True, bidirectional=True)
        self.out = nn.Linear(hidden, tags)

    def forward(self, words):
        return self.out(self.lstm(words)[0])


model = Tagger()
model(torch.rand(5, 11, 32))
