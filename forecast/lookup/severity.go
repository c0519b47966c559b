package lookup

import "strings"

// ParseSeverity reads a severity's name, in any letter case. Anything else is
// [SeverityUnknown].
func ParseSeverity(name string) Severity {
	for s := SeverityMinor; s <= SeverityExtreme; s++ {
		if strings.EqualFold(strings.TrimSpace(name), s.String()) {
			return s
		}
	}
	return SeverityUnknown
}

// String returns the severity's name, in lower case.
func (s Severity) String() string {
	switch s {
	case SeverityMinor:
		return "minor"
	case SeverityModerate:
		return "moderate"
	case SeveritySevere:
		return "severe"
	case SeverityExtreme:
		return "extreme"
	default:
		return "unknown"
	}
}
