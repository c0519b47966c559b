package rule

// MetricsIn returns the metrics that have a value in any of the hours.
func MetricsIn(hours []Hour) Metrics {
	var held Metrics
	for i := range hours {
		held |= hours[i].Metrics()
	}
	return held
}
