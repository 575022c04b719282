"""An ordinary CUDA program, which knows nothing of samebits."""

import argparse

import torch
from torch import nn

parser = argparse.ArgumentParser()
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--batch", type=int, default=32)
options = parser.parse_args()

torch.manual_seed(options.seed)
with torch.device("cuda"):
    model = nn.Sequential(nn.Linear(20, 64), nn.ReLU(), nn.Dropout(0.3), nn.Linear(64, 1))
print("weights", model[0].weight[0, :2].tolist())

optimiser = torch.optim.SGD(model.parameters(), lr=0.05)
for _ in range(5):
    x = torch.randn(options.batch, 20, device="cuda")
    loss = (model(x) - x[:, :1]).square().mean()
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
print(f"loss {loss.item():.4f}")
