package recipes

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

func slug(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == ' ' || r == '-' || r == '_' }), "-")
}

// Slug returns the name as it is typed, such as "crane-lift".
func (r Recipe) Slug() string { return slug(r.Name) }

// Slugs returns the slug of every recipe.
func Slugs() (slugs []string) {
	for _, r := range All() {
		slugs = append(slugs, r.Slug())
	}
	return slugs
}

// Find returns the recipe with a name, in any letter case, or the only recipe
// with that word in its name.
func Find(name string) (Recipe, error) {
	found := slices.DeleteFunc(All(), func(r Recipe) bool { return !strings.Contains("-"+r.Slug()+"-", "-"+slug(name)+"-") })
	if len(found) != 1 {
		return Recipe{}, fmt.Errorf("%.60q does not name one recipe; they are %s", name, strings.Join(Slugs(), ", "))
	}
	return found[0], nil
}

// Members returns the wake's fields that the recipe sets, but for its rules, as JSON.
func (r Recipe) Members() (members map[string]json.RawMessage) {
	text, _ := json.Marshal(r) // plain fields cannot fail, either way
	_ = json.Unmarshal(text, &members)
	for _, name := range []string{"name", "purpose", "rules", "imperial_rules"} {
		delete(members, name)
	}
	return members
}

// Options returns the same fields in a line, such as "for_hours 3, watch true".
func (r Recipe) Options() string {
	var options []string
	members := r.Members()
	for _, name := range slices.Sorted(maps.Keys(members)) {
		options = append(options, name+" "+string(members[name]))
	}
	return strings.Join(options, ", ")
}
