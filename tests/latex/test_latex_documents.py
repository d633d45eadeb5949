"""Reading a .tex file as a paper."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lemmacheck.checks.runner import run
from lemmacheck.spec.document import read_document
from lemmacheck.symbolic.syntax.plain import BadInput, show

MARK = "% lemmacheck:\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(text, **files):
    for name, content in {"paper_tex": text, **files}.items():
        Path(name.replace("_", ".")).write_text(content, encoding="utf-8")
    return read_document(Path("paper.tex"))


def claims(text, **files):
    return [show(claim) for statement in read(text, **files) for claim in statement.claims]


def refusal(text, **files):
    with pytest.raises(BadInput) as error:
        read(text, **files)
    return str(error.value)


def verdicts(text):
    return {outcome.id: outcome.verdict for outcome in run(read(text))}


@pytest.mark.parametrize(
    "formula",
    [
        r"$a \le b$",
        r"For $a$ and $b \in S$ we have \(a \le b\).",
        r"$$a \le b$$",
        r"\[ a \le b \text{ (as $c$ is)} \]",
        r"\begin{equation*} a \le b \end{equation*}",
        "\n\n% a remark\n\\begin {gather} a % \\ge\n \\le b \\end {gather}",
        r"It costs \$5, or 5\%: \be a \le b \ee",
        r"\shown{a \le b}",
        r"\begin{step} a \le b \end{step}",
        r"\ba a \le b \ea",
        r"\begin{lemma}[The case $c < d$] $a \le b$ \end{lemma}",
        r"\[ a \le b \label[inequality]{one} \label{} \]",
        "% given these, we go on\n$a \\le b$",
        r"\verb|$c \le d$| \url{a%20$} $a \le b$",
    ],
)
def test_a_directive_marks_the_next_formula(formula):
    preamble = r"""\newcommand{\be}{\begin{equation}} \def\ee{\end{equation}} \newcommand\shown[1]{\[#1\]}
        \newenvironment{step}{\begin{equation}}{\end{equation}} \def\ba#1\ea{\begin{align}#1\end{align}}
    """
    assert claims(preamble + r"$c < d$" + MARK + formula + r" $c < d$") == ["a <= b"]


def test_a_hypothesis_in_the_prose_is_not_the_formula_meant():
    assert claims("% lemmacheck: given x > 0, y > 1\nFor $x > 0$ and $1 < y$, \\[ xy > 0 \\]") == [
        "x*y > 0 given x > 0, y > 1"
    ]


def test_a_standing_hypothesis_in_the_prose_is_not_the_formula_meant():
    text = "% lemmacheck: standing given: x > 0\n%% lemmacheck:\nFor $x > 0$, \\[ x > -1 \\]"
    assert claims(text) == ["x > -1 given x > 0"]


def test_a_label_on_a_row_stands_for_its_chain_as_far_as_that_row():
    paper = read(r"""
        \begin{align} a &\le b \label{one} \\ &\le c \label{two} \\ &\le d \\ \label{other} x &\le y \end{align}
        % lemmacheck: uses two
        \[ a \le c \label{first} \]
        % lemmacheck: uses other
        \[ x \le y + 1 \label{second} \]""")
    assert [[used.id for used in s.uses] for s in paper] == [[], ["one#1", "one#2"], ["one#4"]]
    assert paper.links("other")[0].id == "one"


def test_a_directive_in_a_macro_marks_each_use():
    paper = read(
        "\\newcommand{\\checked}[1]{% lemmacheck: given x > 0\n\\[#1\\]}\n\\checked{x > -1}\n\\checked{x > -2}"
    )
    assert [(s.place, show(s.claims[0])) for s in paper] == [
        ("paper.tex:3", "x > -1 given x > 0"),
        ("paper.tex:4", "x > -2 given x > 0"),
    ]


def test_clauses_ids_and_lines():
    paper = read(r"""\documentclass{article}
        \newcommand{\E}{\mathbb{E}}
        \begin{document}
        % lemmacheck: random Y; given B > 0, Y \le B
        % lemmacheck: given \E[e^{-Y}] = 1
        \begin{equation}\label{eq:var} \E[Y^2] \le (2 + B)\,\E[Y] \end{equation}
        \begin{lemma}\label{lem:count}
        \begin{align} % lemmacheck: integer n; function R; real c
          R(n) &\le c(n) \\
               &\le n^2
        \end{align}\end{lemma}
        % lemmacheck: minimize C; given x \in [0, 1]
        $x \le C$ and
        % lemmacheck: label square; lemma x^2 \ge 0; split x > 0
        $x^2 > -1$
        \end{document}
        % lemmacheck: nothing is read from here on""")
    assert {s.id: (s.places, [show(claim) for claim in s.claims]) for s in paper} == {
        "eq:var": (("paper.tex:6",), ["E[Y^2] <= (2 + B)*E[Y] given B > 0, Y <= B, E[exp(-Y)] == 1; random Y"]),
        "lem:count": (("paper.tex:9", "paper.tex:10"), ["R_n <= c*n; integer n", "c*n <= n^2; integer n"]),
        "paper-13": (("paper.tex:13",), ["x <= C given 0 <= x, x <= 1; minimize C"]),
        "square": (("paper.tex:15",), ["x^2 > -1"]),
    }
    assert paper["lem:count"].fragments == {"R_n": "R (n)"}
    assert [bool(doubts) for doubts in paper["lem:count"].doubts] == [True, False]
    assert [show(hint) for hint in paper["square"].hints.lemmas + paper["square"].hints.splits] == ["x^2 >= 0", "x > 0"]


def test_standing_hypotheses_hold_to_the_end_of_their_section():
    mark = MARK + r"\[ x(1 + y) \le f(n) \]" + "\n"
    assert claims(
        "% lemmacheck: standing given x > 0, z > 0; function f\n"
        + mark
        + "\\section{One}\n"
        + mark
        + "% lemmacheck: standing given y < w, w < 1; integer y\n\\subsection*{Inner}\n"
        + mark
        + "\\section[2]{Two}\n"
        + mark
    ) == [
        "x*(1 + y) <= f_n given x > 0",
        "x*(1 + y) <= f_n given x > 0",
        "x*(1 + y) <= f_n given x > 0, y < w, w < 1; integer y",
        "x*(1 + y) <= f_n given x > 0",
    ]


@pytest.mark.parametrize(
    "hidden",
    [
        "% % lemmacheck:\n% $1 < 0$",
        "\\iffalse\n% lemmacheck:\n$1 < 0$ \\ifx\\a\\b \\else \\fi $a \\iff b$ \\input{nowhere} \\fi",
        "\\iftrue \\else\n% lemmacheck:\n$1 < 0$ \\fi",
        "\\newif\\ifdraft \\ifdraft\n% lemmacheck:\n$1 < 0$ \\fi",
        "\\if0\n% lemmacheck:\n$1 < 0$ \\fi",
        "\\begin{comment}\n% lemmacheck:\n$1 < 0$ {\n\\end{comment}",
        "\\begin{verbatim}\n% lemmacheck:\n$1 < 0\n\\end{verbatim}",
        "\\excludecomment{old} \\begin{old}\n% lemmacheck:\n$1 < 0$ \\end{old}",
        "\\newcommand{\\cut}[1]{} \\cut{\n% lemmacheck:\n$1 < 0$ }",
        "% \\input{nowhere}",
        "%% lemmacheck: given x > 0\n%\\begin{equation}\n%x < 0\n%\\end{equation}",
        "% lemmacheck found nothing wrong here",
        "% Lemma: check this",
        "\\[ x^{2 < 1 \\] \\[ x} < 1 \\]",
    ],
)
def test_what_is_commented_out_is_skipped(hidden):
    paper = read(hidden + "\n" + MARK + "$0 < 1$")
    assert [(s.place, show(s.claims[0])) for s in paper] == [(f"paper.tex:{hidden.count(chr(10)) + 3}", "0 < 1")]


def test_included_files_and_styles():
    part = "\\documentclass{subfiles}\\begin{document}\n" + MARK + "$\\c < 3$\\end{document}"
    paper = read(
        "\\usepackage[x]{amsmath, own}\\input{glyphtounicode}\\input one\n\\include{two.tex}\n" + MARK + r"$\c < 4$",
        own_sty=r"\def\c{1} \def\loop{\loop} \loop",
        one_tex=MARK + r"$\c < 2$ \subfile{part}",
        part_tex=part,
        two_tex="\\renewcommand\\c{2}\n\\endinput\n" + MARK,
    )
    assert [(s.place, show(s.claims[0])) for s in paper] == [
        ("one.tex:2", "1 < 2"),
        ("part.tex:3", "1 < 3"),
        ("paper.tex:4", "2 < 4"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n% lemacheck: given x > 0\n$x < 1$", "paper.tex:2: a directive begins `% lemmacheck:`"),
        ("% lemma-check: given x > 0\n$x < 1$", "paper.tex:1: a directive begins"),
        ("% lemmacheck given x > 0\n$x < 1$", "paper.tex:1: a directive begins"),
        ("% lemmacheck\n$x < 1$", "paper.tex:1: a directive begins"),
        ("% emmacheck: given x > 0\n$x < 1$", "paper.tex:1: a directive begins"),
        ("%! lemmacheck: given x > 0\n$x < 1$", "paper.tex:1: a directive begins"),
        ("% lemmacheck - givn x > 0\n$x < 1$", "paper.tex:1: a directive begins"),
        ("% lemmacheck x > 0\n$x < 1$", "paper.tex:1: a directive begins"),
        ("% lemmacheck: given x > 0,\n% y > 0\n$x < y$", "paper.tex:1: the directive ends in a comma"),
        ("% lemmacheck: given x > 0\n%   integer n\n$x < n$", "paper.tex:2: each line of a directive begins"),
        ("% lemmacheck: given x > 0; standing\n$x < 1$", "paper.tex:1: `standing` comes first"),
        (MARK + "\\begin{own} x \\leq 1 \\end{own} $y < 1$", "paper.tex:2: the marked formula stands in `own`"),
        ("% lemmacheck: givn x > 0\n$x < 1$", "paper.tex:1: `givn` is not a keyword here; did you mean `given`?"),
        ("% lemmacheck: x > 0\n$x < 1$", "paper.tex:1: `x` is not a keyword"),
        ("% lemmacheck: given\n$x < 1$", "paper.tex:1: nothing follows `given`"),
        ("% lemmacheck: given x\n$x < 1$", "paper.tex:1: `x` is not a relation"),
        ("% lemmacheck: random Y integer n\n$x < 1$", "paper.tex:1: a semicolon is missing before `integer`"),
        ("% lemmacheck: integer n > 0\n$n < 1$", "paper.tex:1: `n > 0` is not the name of a variable"),
        ("% lemmacheck: standing uses a\n$x < 1$", "paper.tex:1: `standing` is followed by"),
        ("% lemmacheck: given x > 0\nLet $x > 0$.", "paper.tex:1: no formula follows"),
        ("% lemmacheck: cited Jensen\n$x < 1$", "so nothing was checked"),
        ("% lemmacheck: links 0, 3\n$0 < x < 1$", "paper.tex:1: the formula has links 1 to 2"),
        (MARK + "No formula.", "paper.tex:1: no formula follows"),
        (MARK + "\\section{Next} $x < 1$", "paper.tex:1: no formula follows"),
        (MARK + "\n\\[ 1/2n < 1 \\]\n" + MARK + "$\\foo < 1$", "(1/2) n`\npaper.tex:5: \\foo is not a command"),
        (MARK + "\\[ x < 1", "paper.tex:2: \\[ is never closed"),
        (2 * (MARK + "\\[ x < 1 \\label{a} \\]\n"), "paper.tex:4: the label a is used twice, first at paper.tex:2"),
        ("\\[x<1\\label{eq:one}\\]\n% lemmacheck: uses eq:on\n$x < 2$", "paper.tex:2: no formula has the label eq:on"),
        ("% lemmacheck: uses a\n\\[ x < 1 \\label{a} \\]", "paper.tex:2: a cycle: a uses a"),
        ("\n\\input{nowhere}", "paper.tex:2: \\input names 'nowhere'"),
        ("\n\\input{./paper}", "paper.tex:2: paper.tex includes itself"),
        ("\\def\\a{\\input{\\a}}\n\\a", "paper.tex:2: \\input cannot be used here"),
        ("\\def\\a{\\a}\n\\input{\\a}", "paper.tex:2: the expansion of \\a does not end"),
        ("\n\\iffalse " + MARK, "paper.tex:2: \\iffalse has no \\fi"),
        ("\\begin{comment}\n" + MARK, "paper.tex:1: \\begin{comment} is never closed"),
        ("\\def\\a{\\a\\a}\n\\a", "paper.tex:2: the expansion of \\a does not end"),
    ],
)
def test_errors_name_the_place_and_the_cause(text, message):
    assert message in refusal(text)


def test_files_that_multiply_or_are_too_large_are_refused():
    files = {f"f{i}_tex": 2 * f"\\input{{f{i + 1}}}" + "%" * 100_000 for i in range(30)}
    assert "larger than the limit" in refusal(r"\input{f0}", f30_tex="", **files)
    assert "includes itself" in refusal(r"\input{a}", a_tex=r"\input{b}", b_tex=r"\input{a}")
    assert "paper.tex:2: with its macros expanded" in refusal(MARK + r"\[" + r"\frac12 +" * 20_000 + r"\]")
    assert "100,000 braces" in refusal("{" * 100_001)
    assert "The next display is at paper.tex:2001" in refusal("\\[ 1/2n < 1 \\]\n" * 2010)
    with open("paper.tex", "wb") as file:
        file.truncate(20_000_001)
    with pytest.raises(BadInput, match="20,000,000 bytes"):
        read_document(Path("paper.tex"))


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\n"), ("utf-8", "\r\n"), ("utf-8", "\r"), ("cp1252", "\r\n")]
)
def test_however_the_file_was_saved(encoding, newline):
    text = "% lemmacheck: given x > 0 \nRényi:\t\\[ \\log x % é\n\\le x \\label{a} \\]"
    Path("paper.tex").write_text(text, encoding=encoding, newline=newline)
    [statement] = read_document(Path("paper.tex"))
    assert (statement.id, statement.place, show(statement.claims[0])) == ("a", "paper.tex:2", "log(x) <= x given x > 0")


def test_a_paper_without_directives_gets_comments_that_work():
    displays = [r"\[ \log x \le x - 1 \]", r"\[ R(T) \le \sqrt{T} \]", r"\[ y = 2x \]", r"\[ 1/2n \le 1 \]"]
    lines = refusal("\n".join(displays)).splitlines()
    assert "nothing was checked" in lines[0]
    assert [line.strip() for line in lines if line.startswith(("paper.tex:1", "paper.tex:2", " "))] == [
        "paper.tex:1: log(x) <= x - 1",
        "% lemmacheck: given x > 0",
        "paper.tex:2: R_T <= sqrt(T)",
        r"% lemmacheck: function R; given T \ge 0",
    ]
    assert len(claims("\n".join([lines[3], displays[0], lines[6], displays[1]]))) == 2
    assert "It has no display that can be read" in refusal(displays[3])


def test_a_suggestion_keeps_the_spelling_and_picks_the_links_that_can_hold():
    display = r"\[ \|v\| \le \log x_{m_i} \le x_{m_i} - 1 \]"
    comment = refusal(display).splitlines()[-1]
    assert comment.strip() == "% lemmacheck: links 2; given x_{m_i} > 0"
    assert claims(comment + "\n" + display) == ["log(x_m_i) <= x_m_i - 1 given x_m_i > 0"]


def test_uses_passes_on_hypotheses_and_assumptions():
    assert verdicts(r"""
        % lemmacheck: given 0 \le x \le 1
        \[ x^2 \le x \label{square} \]
        \[ R \le \|v\| + 1 \label{unmarked} \]
        % lemmacheck: given 0 \le t \le 2; uses square with x = t/2
        \[ t^2 \le 2t \label{applied} \]
        % lemmacheck: uses square
        \[ x^2 \le x + 1 \label{unmet} \]
        % lemmacheck: given \|v\| \le 1; uses \eqref{unmarked}
        \[ R \le 2 \label{assumed} \]
        % lemmacheck:
        \[ s := 2R \label{definition} \]
        % lemmacheck: uses assumed, definition; given \|v\| \le 1
        \[ s \le 4 \label{later} \]
    """) == {
        "square": "proved",
        "unmarked": "cited",
        "applied": "proved",
        "unmet": "refuted",
        "assumed": "conditional",
        "definition": "cited",
        "later": "conditional",
    }


PIECES = r"""
\def\a \def\b#1 \newcommand \renewcommand\b[1] \let\a \a \a \b \b #1 ## { } { } [ ] $ $$ \[ \] x<1 \input{paper}
\input \iffalse \ifx \ifnum \else \fi \begin \end{a} \begin{align} \end{align} \label{a} \section \newif \frac \verb| %
\newenvironment{a} \DeclarePairedDelimiter \usepackage \edef \let \\ \excludecomment"""
DIRECTIVES = [MARK, "% lemmacheck: uses a\n", "% lemmacheck: standing given \\a\n", "\n", "\n\n", "\\[x<1\\]"]


@settings(max_examples=400, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(PIECES.split() + 3 * DIRECTIVES), max_size=16).map("".join))
def test_any_file_is_read_or_refused_cleanly(text):
    try:
        assert list(read(text))
    except BadInput as error:
        assert str(error).startswith("paper.tex:")
