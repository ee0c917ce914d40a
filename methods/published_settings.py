"""Settings of the published methods. The defaults are their papers'."""

from ..rules.section import Section


class PublishedSettings(Section):
    pass
