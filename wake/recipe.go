package wake

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/internal/recipes"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// withRecipe fills in from the request's recipe what the request leaves out. Its
// rules are added to the recipe's.
func (r Request) withRecipe() (Request, error) {
	if strings.TrimSpace(r.Recipe) == "" {
		return r, nil
	}
	recipe, err := recipes.Find(r.Recipe)
	if err != nil {
		return r, spec.Invalid("recipe", err)
	}
	var base Request
	text, err := json.Marshal(recipe) // its fields have the names of a request's
	if err == nil {
		err = json.Unmarshal(text, &base)
	}
	r.Recipe, r.Rules = "", slices.Concat(recipe.Rules, r.Rules)
	return base.With(r), err
}
