"""The types of options that several commands have."""

from typing import Annotated, Literal

from cyclopts import Parameter, validators

Count = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=10_000_000))]
Preset = Literal["classic", "solo"]
Url = Annotated[
    str | None,
    Parameter(env_var="TENK_URL", help="The gateway. By default, the `tenk up` on this machine."),
]
Reason = Annotated[str | None, Parameter(help="One line, for the record of actions.")]
JsonReport = Annotated[bool, Parameter(help="Print the report as JSON.")]
