import sys

from arithnet.cli.health import check_everything
from arithnet.cli.options import command, format_option
from arithnet.cli.output import CHECK_FAILED, print_records


@command("doctor")
@format_option
def doctor(form: str) -> None:
    """Check the versions, device, terminal and data folder."""
    checks = list(check_everything())
    if form == "text":
        for check in checks:
            print(f"{check.level:<8}{check.subject:<14}{check.found}")
            if check.advice:
                print(f"{'':<22}{check.advice}")
    else:
        print_records(form, (check._asdict() for check in checks))
    if any(check.level == "problem" for check in checks):
        sys.exit(CHECK_FAILED)
