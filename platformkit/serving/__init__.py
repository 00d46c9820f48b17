"""A TLS server for the API server to call: admission webhooks, version conversion and aggregated APIs."""

from platformkit.serving.admission.webhooks import Admission, MutatingWebhook, ValidatingWebhook
from platformkit.serving.aggregation.api import Action, AggregatedApi, Call
from platformkit.serving.conversion.hub import Conversion, Spoke
from platformkit.serving.conversion.roundtrip import assert_round_trips
from platformkit.serving.server import Server
from platformkit.serving.wire import User

__all__ = [
    "Action",
    "Admission",
    "AggregatedApi",
    "Call",
    "Conversion",
    "MutatingWebhook",
    "Server",
    "Spoke",
    "User",
    "ValidatingWebhook",
    "assert_round_trips",
]
