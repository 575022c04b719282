"""Some recipes in NumPy, written from their definitions, in steps that a test can replace."""

import numpy as np

F32, F64, U32, U64 = np.float32, np.float64, np.uint32, np.uint64
H100_THREADS = 132 * 2048


def fma(a, b, c):
    return (a.astype(F64) * F64(F32(b)) + F64(F32(c))).astype(F32)


def triton_uniform(words):
    signed = words.view(np.int32)
    return np.where(signed < 0, ~signed, signed).astype(F32) * F32(4.6566127342e-10)


def curand_uniform(words):
    return words.astype(F32) * F32(2**-32) + F32(2**-33)


class Port:
    """A keyword is the recipe's parameter, or takes the place of the step of that name."""

    seed, offset, count, dtype, block = 20240607_123456789, 0, 6000, "float32", 1024
    rounds, multipliers, increments = 10, (0xD2511F53, 0xCD9E8D57), (0x9E3779B9, 0xBB67AE85)
    low, high, mean, std, rate, median, sigma, p = 0, 1, 0, 1, 1, 0, 1, 0.5
    pi, log, sin, cos, tan, sqrt = np.pi, np.log, np.sin, np.cos, np.tan, np.sqrt

    def __init__(self, recipe, **steps):
        self.system, self.kind = recipe.split(".")
        self.is_tritons = self.system in ("triton", "flaggems")
        vars(self).update(steps)

    def place(self, i):
        """The step, the subsequence and the output of element i."""
        if self.system == "torch":
            threads = min(-(-self.count // 256) * 256, H100_THREADS)
            return i // threads // 4, i % threads, i // threads % 4
        if self.system == "curand":
            return i // 4 // 65536, i // 4 % 65536, i % 4
        if self.system == "flaggems":
            return i // (4 * self.block) * self.block + i % self.block, 0 * i, i // self.block % 4
        return (i // 4, 0 * i, i % 4) if self.kind.endswith("4x") else (i, 0 * i, 0 * i)

    def counter(self, start, step, lane):
        return [start + step, 0 * step, lane, 0 * step]

    def key(self, seed, step):
        return [seed & 0xFFFFFFFF, seed >> 32]

    def round(self, c, k, products):
        return [
            products[1] >> 32 ^ c[1] ^ k[0],
            products[1],
            products[0] >> 32 ^ c[3] ^ k[1],
            products[0],
        ]

    def words(self, block):
        return block

    def uniform(self, words):
        return triton_uniform(words) if self.is_tritons else curand_uniform(words)

    def clamp(self, u):
        return np.maximum(u, F32(1e-7)) if self.is_tritons else u

    def affine(self, z, scale, shift):
        return fma(z, scale, shift)

    def reduce(self, words, size):
        return words.astype(np.int64) % size

    def keep(self, u, p):
        return u > F32(p) if self.is_tritons else u < F32(p)

    def store(self, x):
        return x.astype(self.dtype)

    def philox(self, step, lane):
        start = self.offset // 4 if self.system == "torch" else self.offset
        c = [np.asarray(word).astype(U64) for word in self.counter(start, step, lane)]
        k = [np.asarray(word).astype(U64) + 0 * c[0] for word in self.key(self.seed, step)]
        for _ in range(self.rounds):
            c, k = ([word & U64(0xFFFFFFFF) for word in words] for words in (c, k))
            c = self.round(c, k, [c[0] * U64(self.multipliers[0]), c[2] * U64(self.multipliers[1])])
            k = [k[0] + U64(self.increments[0]), k[1] + U64(self.increments[1])]
        return np.stack(self.words(c)).astype(U32)

    def values(self):
        i = np.arange(self.count)
        step, lane, j = self.place(i)
        block = self.philox(step, lane)
        with np.errstate(all="ignore"):
            return self.store(self.transform(block[j, i], block[j & 2, i], block[j | 1, i], j))

    def transform(self, word, first, second, j):
        kind = self.kind.removesuffix("4x")
        if kind in ("bits", "randint"):
            is_ranged = self.system == "torch"
            return self.reduce(word, self.high - self.low) + self.low if is_ranged else word
        u = self.uniform(word)
        if kind in ("rand", "uniform"):
            return self.affine(u, F32(self.high) - F32(self.low), self.low)
        if kind in ("bernoulli", "dropout"):
            return self.keep(u, self.p)
        if kind == "exponential":
            return self.affine(-self.log(u), 1 / F32(self.rate), 0)
        if kind == "geometric":
            return np.ceil(self.log(u) / self.log(F32(1 - self.p)))
        if kind == "cauchy":
            angle = F32(self.pi) * (np.clip(u, F32(1e-7), F32(1 - 1e-7)) - F32(0.5))
            return self.affine(self.tan(angle), self.sigma, self.median)
        radius = self.sqrt(-2 * self.log(self.clamp(self.uniform(first))))
        angle = F32(2 * self.pi) * self.uniform(second)
        z = radius * np.where(j % 2 == self.is_tritons, self.sin(angle), self.cos(angle))
        normal = self.affine(z, self.std, self.mean)
        return np.exp(normal) if kind == "log_normal" else normal
