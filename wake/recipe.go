package wake

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/weatherwake/weatherwake/internal/recipes"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// withRecipe fills in from the request's recipe what the request leaves out. The
// notes tell which of the recipe's limits the request's rules replace.
func (r Request) withRecipe() (filled Request, notes []string, err error) {
	if strings.TrimSpace(r.Recipe) == "" {
		return r, nil, nil
	}
	recipe, err := recipes.Find(r.Recipe)
	if err != nil {
		return r, nil, spec.Invalid("recipe", err)
	}
	var base Request
	text, err := json.Marshal(recipe) // its fields have the names of a request's
	if err == nil {
		err = json.Unmarshal(text, &base)
	}
	if err != nil {
		return r, nil, err
	}
	r.Recipe = ""
	if tidyWord(rule.Units(r.Units)) == rule.ImperialUnits {
		base.Rules = recipe.ImperialRules
	}
	r.Rules, notes, err = overrideRules(base.Rules, r.Rules)
	return base.With(r), notes, err
}

func overrideRules(recipe, given []string) (texts, notes []string, err error) {
	set, err := rule.ParseSet(recipe)
	if err != nil {
		return nil, nil, err
	}
	var parsed []rule.Rule
	var unparsed []string // the engine knows its sources' own metrics, and tells what is wrong with the rest
	for _, text := range given {
		if r, err := rule.Parse(text); err == nil {
			parsed = append(parsed, r)
		} else {
			unparsed = append(unparsed, text)
		}
	}
	rules, replaced := set.Override(parsed)
	for _, r := range replaced {
		notes = append(notes, fmt.Sprintf("%q replaces the recipe's limit in %q.", r.New, r.Old))
	}
	return append(predict.RuleTexts(rules), unparsed...), notes, nil
}
