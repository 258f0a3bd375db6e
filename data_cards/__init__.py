"""A run's HTML report (report/) and its Hub repositories (hub/), with the records and figures they share."""
