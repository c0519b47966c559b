package lookup

import (
	"slices"
	"strings"
)

// Severity ranks an [Alert]. Greater is worse.
type Severity int

// The severities of the Common Alerting Protocol.
const (
	SeverityUnknown Severity = iota
	SeverityMinor
	SeverityModerate
	SeveritySevere
	SeverityExtreme
)

var severityNames = []string{"unknown", "minor", "moderate", "severe", "extreme"}

// ParseSeverity reads a severity's name, in any letter case. Anything else is
// [SeverityUnknown].
func ParseSeverity(name string) Severity {
	return Severity(max(0, slices.Index(severityNames, strings.ToLower(strings.TrimSpace(name)))))
}

// String returns the severity's name, in lower case.
func (s Severity) String() string {
	if s < SeverityUnknown || s > SeverityExtreme {
		s = SeverityUnknown
	}
	return severityNames[s]
}
