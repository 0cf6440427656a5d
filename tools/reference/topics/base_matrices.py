"""Linear algebra, and with it the BLAS and LAPACK in use."""

import numpy as np
from mpmath import mp

from data import load
from suite import COUNTED, EXACT, Source, Tolerance, Topic, round_up
from theory.arrays import (
    EPSILON,
    Array,
    Number,
    agree,
    array,
    cholesky,
    condition,
    cross,
    determinant,
    floats,
    inverse,
    matrix,
    singular_values,
)

SPECTRUM = Source("spectrum", "mpmath's decomposition at 50 digits, confirmed by NumPy")
FORMULA = Source("formula", "the closed form for the matrix min(i, j), at 50 digits (mpmath)")


def conditioned(size: int, kappa: Number, scale: Number | None = None) -> Tolerance:
    text = "a stable method errs by order x condition number x 2.2e-16 of the answer's size"
    bound = size * kappa * EPSILON
    if scale is None:
        return Tolerance("condition", text, rel=round_up(bound))
    return Tolerance("condition", text, abs=round_up(bound * scale))


def normwise(size: int, largest: Number) -> Tolerance:
    text = "a stable method errs by a small multiple, here 4, of order x norm x 2.2e-16"
    return Tolerance("norm", text, abs=round_up(4 * size * largest * EPSILON))


def small(t: Topic, name: str, a: Array, label: str) -> None:
    """The decompositions of a positive definite matrix."""
    n, kappa, a_inverse = len(a), condition(a), inverse(a)
    x = a_inverse @ array(range(1, n + 1))

    def scaled(answer: Array) -> Tolerance:
        return conditioned(n, kappa, max(abs(answer).ravel()))

    t.check("solve", f"solve({name}, 1:{n})", x, f"A system with {label}", scaled(x))
    t.check(
        "solve",
        f"diag(solve({name}))",
        a_inverse.diagonal(),
        f"The inverse of {label}",
        scaled(a_inverse),
    )
    t.check("qr.solve", f"qr.solve({name}, 1:{n})", x, f"A system with {label}, by QR", scaled(x))
    factor = cholesky(a)
    t.check(
        "chol",
        f"chol({name})[, {n}]",
        factor[-1],
        f"The Cholesky factor of {label}",
        scaled(factor),
    )
    t.check(
        "chol2inv",
        f"chol2inv(chol({name}))[, 1]",
        a_inverse[0],
        f"The inverse of {label}, from its factor",
        scaled(a_inverse),
    )
    t.check(
        "det", f"det({name})", determinant(a), f"The determinant of {label}", conditioned(n, kappa)
    )
    values, vectors = mp.eigsy(mp.matrix(a.tolist()))
    values = array(values)[::-1]
    agree(values, np.linalg.eigvalsh(floats(a))[::-1])
    t.check(
        "eigen",
        f"eigen({name})$values",
        values,
        f"The eigenvalues of {label}",
        normwise(n, values[0]),
        SPECTRUM,
    )
    first = abs(array(vectors[:, n - 1]))
    agree(first, abs(np.linalg.eigh(floats(a))[1][:, -1]))
    gap = Tolerance(
        "gap",
        "4 x order x 2.2e-16, over the relative gap to the next eigenvalue",
        abs=normwise(n, values[0] / (values[0] - values[1])).abs,
    )
    t.check(
        "eigen",
        f"abs(eigen({name})$vectors[, 1])",
        first,
        f"The first eigenvector of {label}, up to its sign",
        gap,
        SPECTRUM,
    )


def large(t: Topic) -> None:
    n = 200
    t.code(
        f"# Large enough for the blocked code of an optimised BLAS.\nwalk <- outer(1:{n}, 1:{n}, pmin) + 0"
    )
    values = array(
        1 / (4 * mp.sin((2 * k - 1) * mp.pi / (4 * n + 2)) ** 2) for k in range(1, n + 1)
    )
    kappa, picks = values[0] / values[-1], [0, 1, 99, 199]
    sums = [sum(min(i, k) for i in range(1, n + 1)) for k in range(1, n + 1)]
    square = [sum(min(i + 1, k) * sums[k - 1] for k in range(1, n + 1)) for i in picks]
    t.code("some <- c(1, 2, 100, 200)")
    for name, code in [
        ("%*%", "walk %*% walk"),
        ("crossprod", "crossprod(walk)"),
        ("tcrossprod", "tcrossprod(walk)"),
    ]:
        t.check(
            name,
            f"rowSums({code})[some]",
            square,
            "A product of order 200, in whole numbers",
            EXACT,
            COUNTED,
        )
    t.check(
        "solve",
        "diag(solve(walk))[some]",
        [2, 2, 2, 1],
        "An inverse of order 200",
        conditioned(n, kappa, 2),
        FORMULA,
    )
    t.check(
        "chol",
        "colSums(chol(walk))[some]",
        [i + 1 for i in picks],
        "A Cholesky factor of order 200, which is a triangle of ones",
        conditioned(n, kappa),
        FORMULA,
    )
    t.check(
        "qr",
        "qr.coef(qr(walk), rowSums(walk))[some]",
        [1] * 4,
        "A system of order 200, by LINPACK's QR",
        conditioned(n, kappa),
        FORMULA,
    )
    t.check(
        "qr",
        "qr.coef(qr(walk, LAPACK = TRUE), rowSums(walk))[some]",
        [1] * 4,
        "A system of order 200, by LAPACK's QR",
        conditioned(n, kappa),
        FORMULA,
    )
    t.check(
        "determinant",
        "numbers(determinant(2 * walk))",
        [n * mp.log(2), 1],
        "The logarithm and sign of a determinant of order 200",
        conditioned(n, kappa),
        FORMULA,
    )
    t.check(
        "eigen",
        "eigen(walk)$values[some]",
        values[picks],
        "Eigenvalues of order 200",
        normwise(n, values[0]),
        FORMULA,
    )
    t.check(
        "svd",
        "svd(walk)$d[some]",
        values[picks],
        "Singular values of order 200",
        normwise(n, values[0]),
        FORMULA,
    )


def build() -> Topic:
    t = Topic("base", "matrices", "Linear algebra, and with it the BLAS and LAPACK in use.")
    t.code(
        "banded <- 0.5^abs(outer(1:5, 1:5, `-`)) + diag(1:5)\nhilbert <- 1 / (outer(1:6, 1:6, `+`) - 1)"
    )
    small(
        t,
        "banded",
        matrix([0.5 ** abs(i - j) + (i + 1) * (i == j) for j in range(5)] for i in range(5)),
        "a well-conditioned matrix",
    )
    small(
        t,
        "hilbert",
        matrix([1 / (i + j + 1) for j in range(6)] for i in range(6)),
        "Hilbert's matrix of order 6",
    )

    t.code("tall <- unname(as.matrix(stackloss))")
    tall = np.column_stack(list(load("stackloss").values()))
    values, factor = singular_values(tall), cholesky(cross(tall, tall))
    agree(values, np.linalg.svd(floats(tall), compute_uv=False))
    t.check(
        "svd",
        "svd(tall)$d",
        values,
        "Singular values of a tall matrix",
        normwise(21, values[0]),
        SPECTRUM,
    )
    t.check(
        "norm",
        'c(norm(tall), norm(tall, "F"))',
        [max(tall.sum(axis=0)), mp.norm(list(tall.ravel()))],
        "The default norm, which is the largest column sum, and that of Frobenius",
    )
    t.check(
        "qr",
        "abs(diag(qr.R(qr(tall))))",
        factor.diagonal(),
        "The diagonal of R, up to its signs",
        conditioned(21, condition(tall)),
    )
    t.check(
        "qr",
        "qr(cbind(tall, tall[, 1] - tall[, 2]))$rank",
        4,
        "The rank, with a column that depends on others",
        EXACT,
        COUNTED,
    )
    x = inverse(factor.T) @ array([1, 2, 3, 4])
    t.check(
        "backsolve",
        "backsolve(chol(crossprod(tall)), 1:4)",
        x,
        "A triangular system",
        conditioned(4, condition(tall) ** 2, max(abs(x))),
    )
    large(t)
    return t
