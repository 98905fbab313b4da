"""The cudnn-frontend pack on later releases than those of the incident."""

from lockstep.engine.run.project import Request, open_project
from lockstep.source.families.sets import sibling_sets
from tests.releases import cudnn_frontend


def test_namesakes_that_share_no_code_are_no_siblings():
    facts = open_project(Request(cudnn_frontend("1.31.0"), "cudnn-frontend")).facts
    sets = {s.name: [member.target for member in s.members] for s in sibling_sets(facts)}
    assert sets["sdpa-fwd/d256_f16"] == sets["sdpa-bwd"] == ["sm100", "sm107"]
    assert sets["grouped-hadamard"] == ["blackwell", "rubin"]
    assert "sdpa-fwd/d512_mxfp8" not in sets


def test_the_one_error_of_the_newest_layout(tree):
    found = tree.loud("--root", cudnn_frontend("1.33.0"), "--config", "cudnn-frontend")
    assert [(f["rule"], f["feature"], f["row"]) for f in found if f["rule"] != "stale-gate"] == [
        ("ungated-feature", "lpt-l2", "sdpa_fwd_sm100_d256_mxfp8_single_q")
    ]
