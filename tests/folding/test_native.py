"""What Python believes about the kernel, against the compiled modules."""

import ast
import re
from pathlib import Path

import pytest

from rnastructure_markov.core.sequence import LETTERS
from rnastructure_markov.core.structure import UNPAIRED
from rnastructure_markov.folding import native, restrictions
from rnastructure_markov.folding.parameters import COAXIAL_KINDS, PAIR_TYPES
from rnastructure_markov.folding.task import Rules
from rnastructure_markov.probing import terms

pytestmark = pytest.mark.usefixtures("instruction_set")


def test_python_and_the_kernel_number_things_alike():
    assert native.kernel().constants() == {
        **{f"k{letter}": code for code, letter in enumerate(LETTERS)},
        **{f"k{pair}": code for code, pair in enumerate(PAIR_TYPES)},
        "kNoPair": len(PAIR_TYPES),
        "kCannotPair": COAXIAL_KINDS.index("mismatch"),
        "kCouldPair": COAXIAL_KINDS.index("watson_crick"),
        "kCouldWobble": COAXIAL_KINDS.index("wobble"),
        "kHoldsUnknown": len(COAXIAL_KINDS),
        "kPaired": terms.PAIRED,
        "kStacked": terms.STACKED,
        "kStackLink": terms.STACK_LINK,
        "kInMultiloop": terms.MULTILOOP,
        "kInExterior": terms.EXTERIOR,
        "kTermRows": terms.ROWS,
        "kShortArm": terms.SHORT_ARM,
        "kEach": terms.EACH,
        "kFirst": terms.FIRST,
        "kLast": terms.LAST,
        "kArmRows": terms.ARM_ROWS,
        "arm_row(kHairpinArm, 0)": terms.HAIRPIN.start,
        "arm_row(kInternalArm, 0)": terms.INTERNAL.start,
        "arm_row(kBulgeArm, 0)": terms.BULGE.start,
        "kUnpaired": UNPAIRED,
        "kAnyPartner": restrictions.ANY_PARTNER,
        "kNoPartner": restrictions.NO_PARTNER,
        "kSmallestHairpin": restrictions.SHORTEST_PAIR - 1,
        "kMayPair": restrictions.MAY_PAIR,
        "kMustPair": restrictions.MUST_PAIR,
        "kMustWobble": restrictions.MUST_WOBBLE,
        **{f"Rules::k{rules.name.title()}": rules.value for rules in Rules},
    }


def assert_describes(stub: ast.ClassDef, actual):
    members = {
        node.target.id if isinstance(node, ast.AnnAssign) else node.name: node
        for node in stub.body
        if not isinstance(node, ast.Expr)
    }
    assert set(members) - {"__init__"} == {name for name in dir(actual) if name[0] != "_"}
    for name, node in members.items():
        member = getattr(actual, name)
        if isinstance(node, ast.ClassDef):
            assert_describes(node, member)
        elif callable(member):
            # nanobind's docstring is the signature, in which array types aren't valid Python.
            signature = re.sub(r"ndarray\[.*?\]", "ndarray", member.__doc__)
            compiled = ast.parse(f"def {signature}: ...").body[0]
            assert arguments(node) == arguments(compiled), name


def arguments(function: ast.FunctionDef):
    """How many there are, and the names of those that may be given by name."""
    named = [argument.arg for argument in function.args.args]
    return len(function.args.posonlyargs) + len(named), [name for name in named if name != "self"]


def test_the_stub_has_the_names_and_arguments_of_the_module():
    stub = ast.parse(Path(native.__file__).with_name("interface.pyi").read_text("utf-8"))
    [kernel] = [node for node in stub.body if isinstance(node, ast.ClassDef)]
    assert_describes(kernel, native.kernel())
