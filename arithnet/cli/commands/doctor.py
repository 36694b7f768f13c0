import sys

from arithnet.cli.health import check_everything
from arithnet.cli.options import command, format_option
from arithnet.cli.output import CHECK_FAILED, print_records


@command("doctor")
@format_option("json", "csv")
def doctor(form: str) -> None:
    """Check the versions, device, terminal and data folder."""
    findings = list(check_everything())
    if form == "text":
        for finding in findings:
            print(f"{finding.level:<8}{finding.subject:<14}{finding.found}")
            if finding.advice:
                print(f"{'':<22}{finding.advice}")
    else:
        print_records(form, (finding._asdict() for finding in findings))
    if any(finding.level == "problem" for finding in findings):
        sys.exit(CHECK_FAILED)
