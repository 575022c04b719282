"""What programs ask of CUDA besides its samplers."""

import copy
import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.checkpoint import checkpoint
from torch.utils.data import DataLoader, TensorDataset


def _error(call):
    try:
        call()
    except (RuntimeError, TypeError, AssertionError):
        return "raises"
    return "returns"


def _mask(x):
    """A dropout's mask shows the dtype, the strides and the alignment of its input."""
    return torch.native_dropout(x.detach(), 0.5, True)[1]


def _net(v):
    return nn.Sequential(nn.Linear(16, 64 + v % 9), nn.Dropout(0.3), nn.Linear(64 + v % 9, 4))


def moves(v):
    x = torch.randn(5 + v % 9).cuda()
    net = _net(v)
    weight = net[0].weight
    net.to("cuda:0")
    parameter = nn.Parameter(torch.zeros(3))
    parameter.data = parameter.data.cuda()
    with torch.device("meta"):
        late = nn.Linear(7, 9)
    late.to_empty(device="cuda").reset_parameters()
    lazy = nn.LazyLinear(3, device="cuda")
    lazy(x)
    made = [torch.tensor([1.0], device="cuda"), torch.arange(3, device=0), x.new_zeros(2), x.new(2)]
    made += [torch.ones(2).type_as(x), torch.ones(2).to(x), torch.eye(2, device=x.device), x.cpu()]
    return {
        "same": [x.cuda() is x, x.to("cuda") is x, torch.as_tensor(x, device="cuda") is x],
        "types": [type(x), type(weight), weight is net[0].weight, x.type(), x.get_device()],
        "devices": [(each.device, each.is_cuda, each.is_cpu) for each in (*made, parameter)],
        "printed": repr(torch.arange(3.0).cuda()),
        "late": late.weight,
        "lazy": lazy.weight,
        "copied": torch.rand_like(copy.deepcopy(net)[0].weight),
        "grown": x.clone().resize_(100).normal_(),
        "conjugate": torch.randn(4, dtype=torch.cfloat, device="cuda").conj().clone(),
        "back": torch.rand_like(net.cpu()[0].weight),
    }


def default_device(v):
    torch.set_default_device("cuda")
    try:
        return {
            "weight": nn.Embedding(9, 7 + v % 9).weight,
            "dropout": F.dropout(torch.ones(99)),
            "permutation": torch.randperm(50),
            "on the cpu": torch.rand(3, device="cpu"),
            "default": torch.get_default_device(),
        }
    finally:
        torch.set_default_device(None)


def mistakes(v):
    x, own = torch.ones(3, device="cuda"), torch.Generator("cuda")
    calls = {
        "mixed": lambda: x + torch.ones(3),
        "with a scalar": lambda: x + torch.tensor(1.0),
        "into a scalar": lambda: torch.tensor(1.0).add_(x.sum()),
        "indexed": lambda: x[torch.tensor([0, 1])],
        "indexing": lambda: torch.ones(3)[x.long()],
        "filling": lambda: torch.ones(3).fill_(x.sum()),
        "masking": lambda: torch.ones(3).masked_fill_(torch.ones(3) > 0, x.sum()),
        "overlapping": lambda: x[1:].copy_(x[:-1]),
        "numpy": x.numpy,
        "generator of the cpu": lambda: x.normal_(generator=torch.Generator()),
        "generator of the gpu": lambda: torch.rand(3, generator=own),
        "bad law": lambda: x.normal_(0, -1),
        "bad state": lambda: own.set_state(torch.get_rng_state()),
        "bad offset": lambda: own.set_offset(3),
        "no such device": lambda: x.to("cuda:63"),
    }
    return {name: _error(call) for name, call in calls.items()}


def generator_states(v):
    own = torch.Generator(device="cuda")
    found = {"fresh": [own.initial_seed(), own.device, isinstance(own, torch.Generator)]}
    own.manual_seed(-1 - v).set_offset(2**40)
    twins = [copy.deepcopy(own), pickle.loads(pickle.dumps(own)), own.clone_state()]
    found |= {f"twin {i}": torch.rand(9, device="cuda", generator=g) for i, g in enumerate(twins)}
    torch.cuda.manual_seed_all(77)
    states = torch.cuda.get_rng_state_all()
    found["first"] = torch.randn(9, device="cuda")
    torch.cuda.set_rng_state_all(states)
    default = torch.cuda.default_generators[0]
    found["second"] = torch.randn(9, device="cuda", generator=default)
    with ThreadPoolExecutor(1) as pool:
        found["in a thread"] = pool.submit(torch.rand, 9, device="cuda").result()
    return found | {"default": [torch.cuda.initial_seed(), default.get_offset(), default.device]}


def strided_samplers(v):
    grid = (torch.arange(6000) * 2654435761 % 4093 / 4096).view(60, 100).cuda()
    found = {}
    views = {"transposed": grid.t(), "gaps": grid[1::2, 3::3], "expanded": grid[0].expand(8, 100)}
    for name, x in views.items():
        found[f"poisson {name}"] = torch.poisson(x)
        found[f"gamma {name}"] = torch._standard_gamma(x)
        found[f"binomial {name}"] = torch.binomial(torch.full_like(x, 30), x)
        found[f"normal {name}"] = torch.normal(x, x)
        found[f"bernoulli {name}"] = torch.empty_like(x).bernoulli_(x)
        found[f"multinomial {name}"] = torch.multinomial(x, 3)
        found[f"rrelu {name}"] = F.rrelu(x - 0.5, training=True)
        found[f"dropout {name}"] = F.dropout(x, 0.3)
        found[f"alpha {name}"] = F.alpha_dropout(x.half(), 0.3, True)
        found[f"feature alpha {name}"] = F.feature_alpha_dropout(x.bfloat16(), 0.3, True)
    found["normal out"] = torch.normal(grid, 2.0, out=grid.new_empty(100, 60).t())
    found["bernoulli out"] = torch.bernoulli(grid, out=grid.new_empty(100, 60).t())
    return found | {"erfinv": grid.erfinv(), "half erfinv": grid.half().erfinv_()}


def reentrant_checkpoint(v):
    net, x = _net(v).cuda(), torch.randn(8, 16, device="cuda", requires_grad=True)
    with torch.autocast("cuda", torch.bfloat16):
        out = checkpoint(net, x, use_reentrant=True)
    out.float().square().sum().backward()
    return {"gradient~": x.grad.bfloat16(), "out~": out}


def autocast(v):
    x, found = torch.randn(8, 16, 16 + 8 * (v % 3), device="cuda"), {}
    weight = torch.randn(x.shape[-1], x.shape[-1], device="cuda")
    for dtype in torch.float16, torch.bfloat16:
        with torch.autocast("cuda", dtype):
            low = x @ weight
            outs = [low, low.softmax(-1), F.layer_norm(low, low.shape[-1:]), low.sum(0), low + x]
            outs += [low.exp(), low.norm(dim=0), F.gelu(low), torch.addcmul(low, low, x), low**2]
            outs += [F.scaled_dot_product_attention(x[None], x[None], x[None], dropout_p=0.25)]
            outs += [
                nn.GRU(x.shape[-1], 8).cuda()(x)[0],
                nn.LSTMCell(x.shape[-1], 8).cuda()(x[0])[0],
            ]
            with torch.autocast("cuda", enabled=False):
                outs.append(x @ weight)
            found[f"on the cpu {dtype}"] = (x.cpu() @ weight.cpu()).dtype
        found[f"dtypes {dtype}"] = [each.dtype for each in outs]
        found |= {f"mask {dtype} {i}": _mask(each) for i, each in enumerate(outs)}
    with torch.autocast("cpu"):
        found["under the cpu's"] = (x @ weight).dtype
    return found


def scaler_and_optimisers(v):
    found, x = {}, torch.randn(32, 16, device="cuda")
    for name, make in {
        "adam": torch.optim.Adam,
        "fused": lambda weights: torch.optim.AdamW(weights, fused=True),
        "sgd": lambda weights: torch.optim.SGD(weights, 0.1, 0.9, foreach=False),
    }.items():
        net, scaler = _net(v).cuda(), torch.amp.GradScaler("cuda", init_scale=2.0**8)
        optimiser = make(net.parameters())
        for step in range(4):
            optimiser.zero_grad()
            with torch.autocast("cuda"):
                loss = net(x).square().mean()
            scaler.scale(loss * (1e30 if step == 1 else 1)).backward()
            scaler.unscale_(optimiser)
            nn.utils.clip_grad_norm_(net.parameters(), 1.0)
            scaler.step(optimiser)
            scaler.update()
        found |= {f"{name}~": loss.half(), f"{name} scale": scaler.get_scale()}
    return found


def loader(v):
    data = TensorDataset(torch.rand(40, 3))
    batches = DataLoader(data, 8, shuffle=True, num_workers=2, pin_memory=True)
    found = {}
    for step, (batch,) in enumerate(batches):
        found[f"pinned {step}"] = batch.is_pinned()
        found[f"batch {step}"] = F.dropout(batch.cuda(non_blocking=True))
    made = torch.empty(3, pin_memory=True), torch.zeros(3).pin_memory()[1:], torch.zeros(3)
    return found | {"made": [each.is_pinned() for each in made]}


def streams(v):
    side, (start, end) = torch.cuda.Stream(), (torch.cuda.Event(enable_timing=True) for _ in "ab")
    start.record()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side), torch.cuda.device(0):
        x, is_current = torch.randn(99, device="cuda"), torch.cuda.current_stream() == side
    torch.cuda.current_stream().wait_event(side.record_event())
    x.record_stream(torch.cuda.default_stream())
    end.record()
    torch.cuda.synchronize()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    gpu = torch.cuda.get_device_properties(x.device)
    return {
        "x": x,
        "current": [is_current, torch.cuda.current_stream() == torch.cuda.default_stream()],
        "measures": [start.elapsed_time(end) >= 0, torch.cuda.max_memory_allocated() >= 0],
        "gpu": [
            gpu.multi_processor_count,
            gpu.max_threads_per_multi_processor,
            gpu.total_memory > 0,
        ],
        "capability": [torch.cuda.get_device_capability(), torch.cuda.is_bf16_supported()],
        "accelerator": [torch.accelerator.current_accelerator(), torch.accelerator.device_count()],
    }


def recurrent(v):
    x, found = torch.randn(4, 6 + v % 9, 8, device="cuda"), {}
    for kind in nn.LSTM, nn.GRU, nn.RNN:
        layer = kind(8, 12, 2, batch_first=True, bidirectional=True, device="cuda")
        out = layer(x)[0]
        F.dropout(out).sum().backward()
        packed = nn.utils.rnn.pack_padded_sequence(x, [6, 5, 3, 1], batch_first=True)
        padded = nn.utils.rnn.pad_packed_sequence(layer(packed)[0])[0]
        found |= {f"{kind.__name__}~": layer.weight_ih_l0.grad, f"packed {kind.__name__}~": padded}
    return found


def attention_layouts(v):
    """Each backend lays its output out in its own way, and a later dropout follows that."""
    found = {}
    fused = [(f"{name}_ATTENTION", 16) for name in ("EFFICIENT", "FLASH", "CUDNN")]
    for backend, size in ("MATH", 16), ("FLASH_ATTENTION", 12), *fused:
        x = torch.randn(2, 10, 4, size, device="cuda", dtype=torch.float16)
        for name, q in {"dense": x, "transposed": x.transpose(1, 2)}.items():
            with sdpa_kernel(getattr(SDPBackend, backend)):
                for p in 0, 0.25:
                    out = F.scaled_dot_product_attention(q, q, q, dropout_p=p)
                    found |= {f"{backend} {size} {name} {p}": _mask(out), f"{len(found)}~": out}
    return found


def attention_choices(v):
    q = torch.randn(2, 4, 10 + v % 9, 16, device="cuda", dtype=torch.bfloat16)
    keep = torch.rand(q.shape[2], q.shape[2], device="cuda") < 0.8
    calls = {
        "masked": lambda: F.scaled_dot_product_attention(q, q, q, keep, 0.25),
        "mask by columns": lambda: F.scaled_dot_product_attention(q, q, q, keep.t(), 0.25),
        "grouped": lambda: F.scaled_dot_product_attention(
            q, q[:, :2], q[:, :2], None, 0.25, enable_gqa=True
        ),
        "three dimensions": lambda: F.scaled_dot_product_attention(q[0], q[0], q[0], None, 0.25),
        "one batch of keys": lambda: F.scaled_dot_product_attention(q, q[:1], q[:1], None, 0.25),
        "gaps": lambda: F.scaled_dot_product_attention(*[q[..., ::2]] * 3, None, 0.25),
        "one query": lambda: F.scaled_dot_product_attention(q[:, :, :1], q, q, None, 0.25),
    }
    found = {f"{name}~": call() for name, call in calls.items()}
    with sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.FLASH_ATTENTION], True):
        found["by priority~"] = F.scaled_dot_product_attention(q, q, q, None, 0.25)
    return found | {"afterwards~": F.scaled_dot_product_attention(q, q, q, None, 0.25)}


def padded_inference(v):
    layer = nn.TransformerEncoderLayer(16, 2, 32, batch_first=True)
    encoder, x = nn.TransformerEncoder(layer, 2).cuda().eval(), torch.randn(2, 6, 16, device="cuda")
    padding = (torch.arange(6) >= torch.tensor([[6], [3]])).cuda()
    with torch.inference_mode():
        out = encoder(x, src_key_padding_mask=padding)
        return {
            "out~": out,
            "padding": out[1, 3:],
            "noise": F.dropout2d(torch.randn_like(out[None])),
        }


def channels_last(v):
    x = torch.randn(2, 8, 6, 6, device="cuda").to(memory_format=torch.channels_last)
    layers = [nn.Conv2d(8, 8, 3), nn.BatchNorm2d(8), nn.GroupNorm(2, 8), nn.InstanceNorm2d(8)]
    layers += [
        nn.MaxPool2d(2),
        nn.Upsample(scale_factor=2),
        nn.PixelShuffle(2),
        nn.ReflectionPad2d(1),
    ]
    layers += [nn.ConvTranspose2d(8, 8, 2), nn.Conv2d(8, 8, 3, groups=8), nn.ReplicationPad2d(1)]
    return {f"{i} {type(each).__name__}": _mask(each.cuda()(x)) for i, each in enumerate(layers)}


def transforms(v):
    x = torch.ones(4, 24 + v % 9, device="cuda")
    scripted = getattr(torch.jit, "script", lambda module: module)(nn.Dropout(0.2))
    return {
        "different": torch.vmap(
            lambda row: F.dropout(row) + torch.rand_like(row), randomness="different"
        )(x),
        "same": torch.vmap(lambda row: F.dropout(row) + torch.rand_like(row), randomness="same")(x),
        "gradient": torch.func.grad(lambda y: F.dropout(y).sum())(x),
        "scripted": torch.stack([scripted(x) for _ in range(4)]),
        "eager backend": torch.compile(F.dropout, backend="aot_eager")(x),
    }


def sparse_gradients(v):
    table = nn.Embedding(30, 4, sparse=True, device="cuda")
    optimiser = torch.optim.SparseAdam(table.parameters(), 0.1)
    for _ in range(2):
        F.dropout(table(torch.randint(30, (50,), device="cuda"))).sum().backward()
        optimiser.step()
    return {
        "weight~": table.weight,
        "gradient": [table.weight.grad.layout, table.weight.grad.device],
    }


def checkpoint_file(v):
    net, file = _net(v).cuda(), io.BytesIO()
    weight = net[0].weight.detach()
    torch.save({"net": net.state_dict(), "row": weight[1], "rng": torch.cuda.get_rng_state()}, file)
    first = torch.rand_like(weight)
    loaded = torch.load(io.BytesIO(file.getvalue()))
    torch.cuda.set_rng_state(loaded["rng"])
    again = torch.rand_like(loaded["net"]["0.weight"])
    loaded["row"].zero_()
    mapped = [torch.load(io.BytesIO(file.getvalue()), to)["rng"].device for to in ("cuda", "cpu")]
    unpickled = pickle.loads(pickle.dumps(weight))
    return {
        "first": first,
        "again": again,
        "shared": loaded["net"]["0.weight"],
        "mapped": mapped,
        "unpickled": torch.rand_like(unpickled),
    }


def other_layouts(v):
    x = torch.randn(2, 8, 6, 6, device="cuda").to(memory_format=torch.channels_last)
    rows = torch.randn(4, 10, 8, device="cuda").transpose(1, 2)
    outs = {
        "double": nn.Conv2d(8, 8, 3).cuda().double()(x.double()),
        "unshuffled": F.pixel_unshuffle(x, 2),
        "unpooled": F.max_unpool2d(*F.max_pool2d(x, 2, return_indices=True), 2),
        "normalised": nn.BatchNorm1d(8).cuda()(rows),
        "in bfloat16": nn.BatchNorm1d(8).cuda()(rows.bfloat16()),
        "in float16": nn.BatchNorm1d(8).cuda().half()(rows.half()),
        "without weights": nn.BatchNorm1d(8, affine=False).cuda()(rows),
        "convolved": nn.Conv1d(8, 8, 3).cuda()(rows),
        "right factor": torch.linalg.svd(rows)[2],
    }
    return {name: _mask(out) for name, out in outs.items()}


def older_styles(v):
    kind = torch.cuda.FloatTensor
    made = [kind(3 + v % 9, 2), kind([1, 2]), torch.ones(5).type(kind), torch.ones(5).cuda(0)]
    made += [torch.ones(5).type("torch.cuda.HalfTensor"), torch.ones(5).to(torch.device(0))]
    found = {str(i): each.normal_() for i, each in enumerate(made)}
    with torch.cuda.device(torch.device(0)):
        found["numbered"] = torch.rand(3, device=0, generator=torch.Generator(0))
    return found | {"kinds": [isinstance(each, kind) for each in (*made, torch.ones(1))]}


def autocast_weights(v):
    net, x = _net(v).cuda(), torch.randn(8, 16, device="cuda")
    with torch.autocast("cuda"):
        with torch.no_grad():
            net(x)
            net[0].weight.mul_(3)
        out = net(x)
    out.float().sum().backward()
    return {"stale~": out, "gradient~": net[0].weight.grad.half()}


def attention_queries(v):
    cuda, answers = torch.backends.cuda, []
    for dtype in torch.float16, torch.float32, torch.float64:
        q = torch.zeros(1, 2, 16, 16, device="cuda", dtype=dtype)
        call = cuda.SDPAParams(q, q, q, None, 0.25, False, False)
        answers += cuda.can_use_flash_attention(call), cuda.can_use_efficient_attention(call)
    return {"answers": answers}
