"""The command line. What only some commands need is imported lazily, to keep the start quick."""

import argparse
import json
import os
import re
import signal
import sys
from collections.abc import Callable, Sequence
from typing import Any
lazy import traceback
lazy from importlib.metadata import version

from lemmacheck.symbolic.syntax.plain import BadInput
lazy from lemmacheck.checks.describe import printable, rows

lazy from .api import prove
lazy from .check import check
lazy from .tuning import tune
lazy from .verify import verify

STATUSES = "Exit status: 0 all stands; 1 something is refuted, undefined, vacuous or a gap; 2 bad input; 3 unknown."


def main(arguments: Sequence[str] | None = None) -> int:
    # argparse takes any word that starts with "-" for an option, unless a space comes first.
    words = sys.argv[1:] if arguments is None else arguments
    words = [f" {word}" if re.match(r"-(?!h$|-$|-[a-z-]+(=(?!=)|$))", word) else word for word in words]
    options = _parser().parse_args(words)
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        return options.command(options)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (BadInput, OSError) as error:
        message = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
        print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)
        return 2
    except Exception:  # Python's own status for this is 1, which here means "refuted"
        traceback.print_exc()
        return 3


def _prove(options: argparse.Namespace) -> int:
    answer = prove(**{key: value for key, value in vars(options).items() if key not in ("command", "json", "steps")})
    if options.json:
        print("\n".join(map(json.dumps, rows(answer.outcome))))
    else:
        print(answer.steps() if options.steps else answer)
    return answer.outcome.status


def _tune(options: argparse.Namespace) -> int:
    tuned = tune(**{key: value for key, value in vars(options).items() if key not in ("command", "json", "steps")})
    print(json.dumps(tuned.row) if options.json else tuned.steps() if options.steps else tuned)
    return tuned.status


def _check(options: argparse.Namespace) -> int:
    return check(options)


def _verify(options: argparse.Namespace) -> int:
    return verify(options)


def _number(kind: type, least: float, wanted: str) -> Callable[[str], Any]:
    def convert(text: str) -> Any:
        try:
            if least <= kind(text) < float("inf"):
                return kind(text)
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"expected {wanted}, not {text.strip()!r}")

    return convert


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *ignored: Any, **more: Any) -> None:
        print("lemmacheck", version("lemmacheck"))
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("lemmacheck", description="Check the steps of a paper's proofs.", epilog=STATUSES)
    parser.add_argument(
        "--version", action=_Version, nargs=0, default=argparse.SUPPRESS, help="show the version and exit"
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Callable[[argparse.Namespace], int], help: str, timeout: float) -> Callable[..., Any]:
        inner = commands.add_parser(name, help=help, description=help, epilog=STATUSES, allow_abbrev=False)
        inner.register("type", None, lambda word: word[1:] if word.startswith(" -") else word)
        inner.set_defaults(command=run)
        seconds, each = _number(float, 1e-3, "a positive number"), "file" if name == "verify" else "claim"
        inner.add_argument(
            "--timeout", type=seconds, default=timeout, metavar="S", help=f"seconds a {each} ({timeout})"
        )
        inner.add_argument("--json", action="store_true", help="print one JSON object a line")
        inner.add_argument("--steps", action="store_true", help="print the steps of each proof")
        return inner.add_argument

    many: dict[str, Any] = {"action": "append", "default": []}
    add = command("prove", _prove, "prove or refute one claim", 10)
    add("claim", metavar="CLAIM", help='such as "exp(-x) <= 1 - x + x^2"')
    add("--given", **many, metavar="REL", help="a hypothesis")
    add("--integer", **many, metavar="NAME", help="a variable that is an integer")
    add("--random", **many, metavar="NAME", help="a variable that is random")
    add("--minimize", metavar="C", help="find the least C with which the claim holds")
    add("--maximize", metavar="C", help="find the greatest C with which the claim holds")
    add("--latex", action="store_true", help="read the claim as LaTeX")
    add("--preamble", metavar="FILE", help="a LaTeX file whose macros the claim uses")
    add("--lemma", **many, dest="lemmas", metavar="REL", help="hint: prove this first")
    add("--substitute", **many, dest="substitutions", metavar="U=TERM", help="hint: work in the variable U")
    add("--split", **many, dest="splits", metavar="REL", help="hint: take the cases where this holds and where not")
    add("--certificate", metavar="FILE", help="write the certificate here")

    add = command("tune", _tune, "choose the free parameters of a bound, and prove its rate", 10)
    add("bound", metavar="BOUND", help='such as "log(N)/eta + eta*T"')
    add("--free", action="append", required=True, metavar="NAME", help="a positive parameter to choose")
    add("--given", **many, metavar="REL", help="a hypothesis, or a limit on a free parameter")
    add("--integer", **many, dest="integers", metavar="NAME", help="a variable that is an integer")
    add("--certificate", metavar="FILE", help="write the certificate here")

    add = command("check", _check, "check papers and files of claims", 10)
    add("targets", nargs="+", metavar="TARGET", help="joint-kl, e2d, or a .py, .tex or .jsonl file")
    add("--only", **many, metavar="ID", help="check this statement, and the steps that it needs")
    add(
        "--jobs", type=_number(int, 1, "a positive integer"), metavar="N", help="worker processes (one a core, up to 8)"
    )
    add("--seed", type=_number(int, 0, "an integer from 0"), default=0, metavar="N", help="seed of the properties (0)")
    add("--certificates", metavar="DIR", help="write DIR/ID.json for each decided claim")
    add("--report", metavar="DIR", help="write the report: Markdown, a site and a LaTeX appendix")

    add = command("verify", _verify, "replay certificates in the kernel", 60)
    add("certificates", nargs="+", metavar="CERTIFICATE")
    return parser
