package predict

import (
	"fmt"
	"slices"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

// CustomMetrics returns the metrics that the sources declare themselves, each once.
func CustomMetrics(sources []forecast.Info) (all []rule.Info) {
	for _, source := range sources {
		for _, m := range source.Custom {
			if !slices.ContainsFunc(all, func(other rule.Info) bool { return other.Name == m.Name }) {
				all = append(all, m)
			}
		}
	}
	return all
}

// DeclaredBy returns the metrics that a client's sources declare, or an error
// that names the first source whose declarations cannot be used.
func DeclaredBy(client *forecast.Client) (all []rule.Info, _ error) {
	for _, source := range client.Sources() {
		info := source.Info()
		all = append(all, info.Custom...)
		if err := rule.ValidateCustom(all); err != nil {
			return nil, fmt.Errorf("wake: Info.Custom of source %s: %w", info.Name, err)
		}
	}
	return all, nil
}
