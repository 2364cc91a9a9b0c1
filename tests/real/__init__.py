"""Consumer groups on real frameworks, recorded for an hour at everybody's defaults."""
