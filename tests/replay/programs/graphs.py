"""Whole models and the rarer samplers under torch.compile."""

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.checkpoint import checkpoint

IN_ORDER = {"reorder_for_peak_memory": False}


class _Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.qkv, self.out = nn.Linear(32, 96), nn.Linear(32, 32)

    def forward(self, x):
        q, k, v = self.qkv(x).unflatten(-1, (3, 2, 16)).permute(2, 0, 3, 1, 4)
        y = F.scaled_dot_product_attention(q, k, v, dropout_p=0.25, is_causal=True)
        return x + F.dropout(self.out(y.transpose(1, 2).flatten(2)), 0.2)


def _train(model, call, shape, dtype=torch.float32):
    found = {}
    for step in range(2):
        model.zero_grad()
        with torch.autocast("cuda", torch.bfloat16, enabled=dtype == torch.bfloat16):
            out = call(torch.randn(shape, device="cuda"))
        out.float()[..., :3].square().mean().backward()
        gradient = next(model.parameters()).grad
        found |= {f"out {step}~": out.to(dtype), f"gradient {step}~": gradient.to(dtype).clone()}
    return found


def _gpt():
    return nn.Sequential(nn.Dropout(0.1), _Block(), _Block()).cuda()


def gpt(v):
    model = _gpt()
    return _train(model, torch.compile(model), (2, 16 + v % 9, 32))


def gpt_under_autocast(v):
    model = _gpt()
    return _train(model, torch.compile(model), (2, 16 + v % 9, 32), torch.bfloat16)


def attention_first(v):
    model = nn.TransformerEncoderLayer(32, 2, 64, batch_first=True, device="cuda")
    return _train(model, torch.compile(model, options=IN_ORDER), (2, 16 + v % 9, 32))


def attention_by_hand(v):
    """Inductor may rewrite this as fused attention, which has another mask."""

    def attend(q):
        return F.dropout((q @ q.transpose(-2, -1)).div(4.0).softmax(-1), 0.25) @ q

    found = {}
    for dtype in torch.float32, torch.float16:
        q = torch.randn(2, 3, 16, 16, device="cuda", dtype=dtype, requires_grad=True)
        found[f"{dtype}~"] = torch.compile(attend, dynamic=False)(q)
    return found


def recomputed(v):
    model = nn.Sequential(nn.Linear(16, 64), nn.Dropout(0.5), nn.Linear(64, 16)).cuda()
    call = torch.compile(lambda x: checkpoint(model, x, use_reentrant=False))
    return _train(model, call, (8 + v % 9, 16))


def recomputed_attention(v):
    model = _gpt()
    call = torch.compile(lambda x: checkpoint(model, x, use_reentrant=False))
    return _train(model, call, (2, 16, 32))


def formulas(v):
    def draw(x):
        y = torch.empty_like(x)
        laws = y.clone().exponential_(2), y.clone().cauchy_(), y.clone().log_normal_(0, 0.5)
        return (
            *laws,
            y.clone().geometric_(0.1),
            y.bernoulli_(0.3),
            torch.bernoulli(x),
            torch.randn_like(x),
        )

    found = {}
    for dtype in torch.float32, torch.bfloat16:
        x = torch.full((50, 60 + v % 9), 0.25, device="cuda", dtype=dtype).t()
        outs = torch.compile(draw, dynamic=False)(x)
        found |= {f"{dtype} {i}": each for i, each in enumerate(outs)}
    return found


def sixteen_bit_masks(v):
    def draw(x):
        return F.dropout(x, 0.1) != 0, (torch.rand_like(x) + 0.7).floor(), F.dropout2d(x, 0.3) != 0

    x = torch.ones(20, 30, 8, 8 + v % 9, device="cuda", dtype=torch.bfloat16)
    return {str(i): each for i, each in enumerate(torch.compile(draw)(x))}


def eager_fallbacks(v):
    x = torch.ones(500 + v % 9, device="cuda")
    draws = {
        "uniform": lambda x: torch.empty_like(x).uniform_(),
        "normal": lambda x: torch.empty_like(x).normal_(),
        "randperm": lambda x: torch.randperm(len(x), device=x.device),
        "multinomial": lambda x: torch.multinomial(x, 5),
        "poisson": lambda x: torch.poisson(torch.rand_like(x) * 9),
    }
    found = {name: torch.compile(draw)(x) for name, draw in draws.items()}
    return found | {
        "all": torch.compile(lambda x: F.dropout(x), options={"fallback_random": True})(x)
    }


def breaks_and_sizes(v):
    @torch.compile
    def draw(x):
        y = torch.rand_like(x)
        if y.sum() > 0:
            y = y * torch.rand(x.shape, device=x.device)
        return y

    return {str(n): draw(torch.ones(n + v % 9, 7, device="cuda")) for n in (5, 9, 300)}


def unused_draw(v):
    draw = torch.compile(lambda x: (torch.rand_like(x), torch.randn_like(x))[1])
    idle = torch.compile(lambda x: (torch.rand_like(x), x + 1)[1])
    x = torch.ones(99, device="cuda")
    return {"used": draw(x), "none used": idle(x)}


def cuda_graphs(v):
    draw = torch.compile(lambda x: torch.rand_like(x), mode="reduce-overhead")
    x = torch.ones(99 + v % 9, device="cuda")
    return {str(call): draw(x).clone() for call in range(4)}


def convolutions(v):
    found = {}
    for layout in torch.contiguous_format, torch.channels_last:
        layers = (
            nn.Conv2d(8, 8, 3),
            nn.BatchNorm2d(8),
            nn.Dropout(),
            nn.GroupNorm(2, 8),
            nn.Dropout(),
        )
        model = nn.Sequential(*layers).to("cuda", memory_format=layout)
        x = torch.randn(2, 8, 9, 9 + v % 9, device="cuda").to(memory_format=layout)
        out = torch.compile(model)(x)
        found |= {f"{layout}~": out, f"{layout} after": F.dropout(torch.ones_like(out))}
    return found


def language_model(v):
    from transformers import GPT2Config, GPT2LMHeadModel

    config = GPT2Config(vocab_size=300, n_positions=64, n_embd=64, n_layer=2, n_head=2)
    model, tokens = GPT2LMHeadModel(config).cuda(), torch.randint(300, (2, 24), device="cuda")
    loss = torch.compile(model)(tokens, labels=tokens).loss
    loss.backward()
    return {"loss~": loss, "gradient~": model.transformer.wpe.weight.grad[:24]}
