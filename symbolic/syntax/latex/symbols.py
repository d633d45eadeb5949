"""The LaTeX commands that the reader knows, by the part that they play."""


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


_GREEK_NAMES = """
    alpha beta gamma delta varepsilon epsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi pi varpi rho
    varrho sigma varsigma tau upsilon varphi phi chi psi omega ell
    Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"""
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεϵζηθϑικϰλμνξπϖρϱσςτυφϕχψωℓΓΔΘΛΞΠΣΥΦΨΩ", strict=True))

# Each spelling on the right is read as the one on the left.
_SPELLINGS = {
    r"\le": r"\leq \leqslant \leqq \eqslantless ≤ ⩽",
    r"\ge": r"\geq \geqslant \geqq \eqslantgtr ≥ ⩾",
    r"\ne": r"\neq ≠",
    "<": r"\lt",
    ">": r"\gt",
    r"\lesssim": "≲",
    r"\gtrsim": "≳",
    r"\coloneqq": r"\coloneq \eqqcolon \triangleq \doteq",
    "=": r"\equiv",
    r"\implies": r"\Rightarrow \Longrightarrow",
    "-": "− –",
    r"\cdot": r"\times \cdotp × · ⋅",
    "*": r"\ast \star",
    "/": r"\div \slash",
    ":": r"\colon \vcentcolon \ordinarycolon",
    r"\wedge": r"\land",
    r"\vee": r"\lor",
    r"\in": "∈",
    r"\forall": "∀",
    r"\infty": "∞",
    r"\dots": r"\ldots \cdots \dotsb \dotsc \dotsm \hdots …",
    r"\top": r"\intercal",
    "|": r"\vert",
    r"\|": r"\Vert",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "(": r"\lparen",
    ")": r"\rparen",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "{": r"\bgroup",
    "}": r"\egroup",
    "\\\\": r"\cr",
    r"\quad": r"\qquad \hfill",
    r"\frac": r"\tfrac \dfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\tbinom \dbinom",
    r"\log": r"\ln",
    r"\hat": r"\widehat",
    r"\tilde": r"\widetilde",
    r"\bar": r"\overline \widebar",
    r"\mathbf": r"\boldsymbol \bm \pmb \mathbold",
    r"\mathbb": r"\mathbbm \mathds \Bbb",
    r"\mathrm": r"\mathsf \mathtt \mathup",
    r"\text": r"\textrm \textnormal \textup \textit \textsf \texttt \textsc \textbf \mbox \hbox \emph",
    r"\overset": r"\stackrel \underset",
    r"\underbrace": r"\overbrace \underbracket \overbracket",
    r"\ref": r"\eqref \cref \Cref \autoref \cite \citep \citet",
    r"\ensuremath": r"\mathop \mathord \mathbin \mathrel \mathinner \boxed \lefteqn \mathclap \mathllap "
    r"\mathrlap \shoveleft \shoveright \Aboxed \mathnormal",
    **{"\\" + name: letter + rf" \var{name}" * name[0].isupper() for name, letter in GREEK.items()},
}
SYNONYMS = {spelling: usual for usual, spellings in _SPELLINGS.items() for spelling in spellings.split()}

RELATIONS = {r"\le": "<=", r"\ge": ">=", "<": "<", ">": ">", "=": "==", r"\ne": "!=", r"\lesssim": "<~"}
LINKS = frozenset(RELATIONS) | commands("gtrsim asymp coloneqq")
# Relations that have no meaning in the claim language.
OTHER_RELATIONS = commands(
    "approx sim simeq cong ll gg propto prec succ preceq succeq to rightarrow mapsto gets leftarrow subset subseteq "
    "supset supseteq notin iff Leftrightarrow Longleftrightarrow lessapprox gtrapprox"
)
ALL_RELATIONS = LINKS | OTHER_RELATIONS | commands("in implies")
TIMES = frozenset((r"\cdot", "*"))
LATTICE = {r"\wedge": "min", r"\vee": "max"}
OPERATORS = TIMES | {"+", "-", "/", *LATTICE}

FUNCTIONS = {
    **{"\\" + name: name for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    r"\arctan": "atan",
}
LANDAU = ("O", "o", "Omega", "Theta")
EXTREMA = commands("min max")
# These bind the letters in their subscript, over the rest of the product.
BINDERS = EXTREMA | commands("sum prod sup inf lim limsup liminf int iint argmin argmax arg bigcup bigcap")
OTHER_FUNCTIONS = commands("Pr det dim deg gcd arcsin arccos cot coth sec csc")
# A product that holds one of these is not a product of numbers.
NOT_SCALAR = commands("nabla partial circ odot otimes oplus dots cup cap setminus")

ACCENTS = {
    **{"\\" + name: name for name in ("hat", "tilde", "bar", "check", "dot", "ddot", "vec", "breve", "underline")},
    **{"\\math" + name: name for name in ("cal", "scr", "frak", "bb", "bf")},
}
ARGUMENTS = {r"\frac": 2, r"\binom": 2, r"\substack": 1, **dict.fromkeys(ACCENTS, 1)}
OLD_FONTS = {r"\rm": r"\mathrm", r"\sf": r"\mathrm", r"\it": r"\mathit", r"\bf": r"\mathbf", r"\cal": r"\mathcal"}

BRACKETS = {
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    **{f"\\l{name}": f"\\r{name}" for name in ("vert", "Vert", "floor", "ceil", "angle")},
}
SIZES = commands("left right middle mleft mright") | {
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
}
SPACES = commands(", ; : > thinspace medspace thickspace enspace") | {"\\ ", "\\\n", "~"}
KERNS = commands("kern mkern mskip hskip")
INVISIBLE = KERNS | commands(
    "! displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag qedhere qed allowbreak "
    "displaybreak nobreak relax xspace protect mathstrut strut negthinspace MoveEqLeft mathopen mathclose small "
    "footnotesize scriptsize tiny normalsize large boldmath allowdisplaybreaks footnotemark displaylimits "
    "negmedspace negthickspace Large"
)
# How many arguments do not print as part of the formula, besides one in square brackets.
HIDDEN_ARGUMENTS = {
    r"\smash": 0,
    **dict.fromkeys(commands("label tag phantom hphantom vphantom hspace mspace vspace footnote index"), 1),
    **dict.fromkeys(commands("color textcolor mathcolor colorbox scalebox stepcounter refstepcounter"), 1),
    **dict.fromkeys(commands("resizebox addtocounter setcounter"), 2),
}
END_OF_PROOF = commands("square blacksquare Box qedsymbol")

_DISPLAYS = "equation align alignat flalign gather multline eqnarray displaymath dmath IEEEeqnarray"
DISPLAYS = frozenset(name + star for name in _DISPLAYS.split() for star in ("", "*"))
LAYOUTS = DISPLAYS | {"split", "aligned", "alignedat", "gathered", "multlined", "math", "subequations"}

BUILT_IN = frozenset().union(
    _SPELLINGS, SYNONYMS, FUNCTIONS, BINDERS, ARGUMENTS, BRACKETS, commands("sqrt mid parallel infty")
)
