"""What `init` says once it has written the rules: what is in them, and how to run them."""

from lockstep.core.findings import count
from lockstep.output.terminal import printable
from lockstep.output.views.init_rules import what_is_left_out
from lockstep.siblings.discover.proposal import Proposal

_SNIPPETS = """\
To check each commit, add to .pre-commit-config.yaml:

  repos:
    - repo: https://github.com/OWNER/lockstep
      rev: TAG
      hooks:
        - id: lockstep

To check each pull request, save as .github/workflows/lockstep.yml:

  name: lockstep
  on: pull_request
  permissions:
    contents: read
  jobs:
    check:
      runs-on: ubuntu-latest
      steps:
        - uses: actions/checkout@v5
          with:
            fetch-depth: 0
            ref: ${{ github.event.pull_request.head.sha }}
        - uses: OWNER/lockstep@TAG

OWNER/lockstep stands for the repository that you got lockstep from, and TAG for a tag or commit."""


def render(proposal: Proposal, features: list[str], file: str) -> str:
    sets = count(len(proposal.discovery.sets) - proposal.left_out, "sibling set")
    lines = [f"Wrote {printable(file)}: {sets} in {count(len(proposal.families), 'family')}."]
    lines += what_is_left_out(proposal)
    if features:
        lines.append(f"It suggests features, commented out: {', '.join(features)}.")
    if proposal.pack:
        lines.append(
            f"The shipped pack {proposal.pack} matches this tree: see `extends` in the file."
        )
    lines += [
        "",
        _SNIPPETS,
        "",
        "next: read the file, then run `lockstep check` and `lockstep audit`",
    ]
    return "\n".join(lines)
