package predict

import (
	"fmt"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/maypok86/otter/v2"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// Rules parses each set of rules once.
type Rules struct {
	model  *confidence.Model
	custom []rule.Info
	parsed *otter.Cache[rulesKey, *decision.ParsedRules]
}

type rulesKey struct {
	rules    string
	forHours int
	hazard   bool
	units    rule.Units
}

// NewRules returns a parser that tells which rules the model supports. Rules
// may also read the custom metrics.
func NewRules(model *confidence.Model, custom ...rule.Info) *Rules {
	// Parsed rules take about ten times the memory of their text.
	const maxBytes, leastBytes = 2 << 20, 512
	weigh := func(key rulesKey, _ *decision.ParsedRules) int { return max(leastBytes, len(key.rules)) }
	return &Rules{model, custom, NewWeighted(maxBytes, weigh)}
}

// Parse is ParseSpec for rules with no other option.
func (r *Rules) Parse(texts []string, forHours int) (*decision.ParsedRules, error) {
	return r.ParseSpec(&spec.Spec{Rules: texts, ForHours: forHours})
}

// ParseSpec returns a spec's rules as its options mean them, or a [*spec.FieldError].
func (r *Rules) ParseSpec(s *spec.Spec) (*decision.ParsedRules, error) {
	texts, forHours := s.Rules, min(max(s.ForHours, 1), rule.MaxForHours)
	key := rulesKey{strings.Join(texts, "\x00"), forHours, s.Hazard, s.Units}
	if parsed, ok := r.parsed.GetIfPresent(key); ok && len(parsed.Canonical) == len(texts) {
		return parsed, nil
	}
	set, err := rule.ParseSetWith(texts, r.custom)
	if err != nil {
		return nil, spec.Invalid("rules", err)
	}
	if s.Hazard {
		set = set.AsHazard()
	}
	set = set.In(s.Units)
	parsed := &decision.ParsedRules{Set: set, Canonical: RuleTexts(set.Rules()), Needs: set.Needs(forHours)}
	parsed.Unmodelled, parsed.Unsupported = RuleTexts(r.model.Unmodelled(set)), r.model.Supports(set)
	parsed.NoChance = parsed.Unsupported != nil && parsed.Needs.Metrics&r.model.Metrics() == 0
	r.parsed.Set(key, parsed)
	return parsed, nil
}

// RuleTexts returns rules in their canonical form.
func RuleTexts(rules []rule.Rule) []string {
	var texts []string
	for _, r := range rules {
		texts = append(texts, r.String())
	}
	return texts
}

// NewLRU returns a cache of a size above zero.
func NewLRU[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // fails only for a size below 1
	return cache
}

// NewWeighted returns a cache for values that differ much in size.
func NewWeighted[K comparable, V any](maxWeight uint64, weigh func(K, V) int) *otter.Cache[K, V] {
	return otter.Must(&otter.Options[K, V]{
		MaximumWeight: maxWeight,
		Weigher:       func(key K, value V) uint32 { return uint32(weigh(key, value)) },
		Executor:      func(upkeep func()) { upkeep() }, // so that it starts no goroutine
	})
}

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
