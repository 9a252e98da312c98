"""Makes maps for the solar program's bottom boundary, and exports its snapshots to other codes."""

from ._from_fits import maps_from_fits
from ._from_run import maps_from_run
from ._maps import Extent
from ._muram import export_muram
from ._rh import export_rh

__all__ = ["Extent", "export_muram", "export_rh", "maps_from_fits", "maps_from_run"]
