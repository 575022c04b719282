"""Times a replayed GPU beside plain PyTorch on the CPU: single operators, and a training step of
GPT-2 small. It needs transformers, and 8 GiB."""

import statistics
import time
import timeit
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import torch
from transformers import GPT2Config, GPT2LMHeadModel

import samebits

ROUNDS = 5
CALLS = 5000
TOKENS = 2, 128

OPERATORS = {
    "add": "x + x",
    "add a number": "x + 1",
    "add in place": "y.add_(x)",
    "relu": "x.relu()",
    "sum": "x.sum(0)",
    "mm": "x @ x",
    "addmm": "torch.addmm(x, x, x)",
    "softmax": "x.softmax(0)",
    "cat": "torch.cat((x, x))",
    "cast": "x.to(torch.float64)",
    "view": "x.view(16)",
    "transpose": "x.t()",
    "item": "z.item()",
    "empty": "torch.empty(4, device=device)",
}


def operator_times(device: str) -> dict[str, float]:
    """Microseconds for a call on a 4 by 4 tensor."""
    x = torch.ones(4, 4, device=device)
    names = {"torch": torch, "device": device, "x": x, "y": x.clone(), "z": x.sum()}
    return {
        name: timeit.timeit(call, number=CALLS, globals=names) / CALLS * 1e6
        for name, call in OPERATORS.items()
    }


def training_step(device: str, dropout: float) -> Callable[[], float]:
    config = GPT2Config(attn_pdrop=dropout, embd_pdrop=dropout, resid_pdrop=dropout)
    with torch.device(device):
        model, tokens = GPT2LMHeadModel(config), torch.randint(config.vocab_size, TOKENS)
    optimiser = torch.optim.AdamW(model.parameters())

    def step() -> float:
        start = time.perf_counter()
        model(tokens, labels=tokens).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        return time.perf_counter() - start

    return step


def on(device: str) -> AbstractContextManager[None]:
    return samebits.torch.replay("h100-sxm") if device == "cuda" else nullcontext()


def main() -> None:
    print(f"PyTorch {torch.__version__}, {torch.get_num_threads()} threads, medians of {ROUNDS}")
    calls: dict[str, list[dict[str, float]]] = {"cpu": [], "cuda": []}
    for _ in range(ROUNDS):
        for device, rounds in calls.items():
            with on(device):
                rounds.append(operator_times(device))
    print(f"{'operator':16}{'plain µs':>10}{'replayed':>10}{'added':>8}")
    for name in OPERATORS:
        plain, ours = (
            statistics.median(each[name] for each in rounds) for rounds in calls.values()
        )
        print(f"{name:16}{plain:10.1f}{ours:10.1f}{ours - plain:8.1f}")

    print(f"{'GPT-2 dropout':16}{'plain s':>10}{'replayed':>10}{'ratio':>8}")
    for dropout in 0.1, 0.0:
        steps, times = {}, {device: list[float]() for device in calls}
        for device in calls:
            with on(device):
                steps[device] = training_step(device, dropout)
                steps[device]()
        for _ in range(ROUNDS):
            for device in calls:
                with on(device):
                    times[device].append(steps[device]())
        plain, ours = map(statistics.median, times.values())
        print(f"{dropout:<16}{plain:10.2f}{ours:10.2f}{ours / plain:8.2f}")


if __name__ == "__main__":
    main()
