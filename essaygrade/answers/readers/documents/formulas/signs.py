"""The LaTeX commands that stand for one character or one word."""

import unicodedata


def _pairs(listing: str) -> dict[str, str]:
    words = listing.split()
    return {f"\\{name}": sign for name, sign in zip(words[::2], words[1::2], strict=True)}


def _greek(name: str) -> str:
    case = "CAPITAL" if name.istitle() else "SMALL"
    return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")


_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma
    tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"""
_FUNCTIONS = """sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan log ln lg exp det gcd
    min max"""

FUNCTIONS = frozenset(_FUNCTIONS.split())
RELATIONS = frozenset("=<>≤≥≠≈≡∼≅∝→←↔⇒⇐⇔⇌∈∉⊂⊆⊃⊇")
SIGNS = {f"\\{name}": _greek(name) for name in _GREEK.split()} | _pairs(
    """varepsilon ε varphi φ vartheta θ times × cdot · bullet · div ÷ pm ± mp ∓ ast * lt < gt >
    le ≤ leq ≤ leqslant ≤ ge ≥ geq ≥ geqslant ≥ ne ≠ neq ≠ approx ≈ equiv ≡ sim ∼ cong ≅ propto ∝
    to → rightarrow → longrightarrow → leftarrow ← leftrightarrow ↔ Rightarrow ⇒ implies ⇒
    Leftarrow ⇐ Leftrightarrow ⇔ iff ⇔ rightleftharpoons ⇌ in ∈ notin ∉ subset ⊂ subseteq ⊆
    supset ⊃ supseteq ⊇ cup ∪ cap ∩ emptyset ∅ varnothing ∅ land ∧ wedge ∧ lor ∨ vee ∨ neg ¬
    forall ∀ exists ∃ infty ∞ partial ∂ nabla ∇ angle ∠ perp ⊥ circ ∘ degree ° prime ′ hbar ℏ
    ldots … dots … cdots … lbrack [ rbrack ] lbrace { rbrace } { { } } vert | mid | % % colon :"""
)
