"""Who may do what: subjects, access reviews, a reading of the bindings, and can-i scripts. It knows no Tenant."""

from rbac.access import Access
from rbac.bindings import Binding, Bindings
from rbac.reviews import Answer, Question, review
from rbac.script import can_i_script
from rbac.subjects import Subject

__all__ = ["Access", "Answer", "Binding", "Bindings", "Question", "Subject", "can_i_script", "review"]
