"""What our other packages may use of this one, beyond its public names. None of it is kept stable for users."""

from platformkit.files.documents import Document, read_documents
from platformkit.files.syntax import Source

__all__ = ["Document", "Source", "read_documents"]
