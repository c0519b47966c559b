// Package thunder recognises the rule that keeps a wake clear of forecast thunder.
package thunder

import (
	"regexp"

	"github.com/weatherwake/weatherwake/rule"
)

// veto matches a rule's canonical text. Every condition that is named a storm
// may bring thunder.
var veto = regexp.MustCompile(`^condition not_in (,?[A-Z_]*(THUNDER|STORM)[A-Z_]*)+( during \S+)?( missing ok)?$`)

// IsVeto reports whether a rule only rules out conditions with thunder. Such a
// rule stands in for a limit on the chance of thunder, which some sources lack.
// Like that limit it is about the forecast itself, and not about the weather that comes.
func IsVeto(r rule.Rule) bool { return veto.MatchString(r.String()) }
