package recipes_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/internal/recipes"
)

func TestThePageListsEveryRecipe(t *testing.T) {
	page, err := os.ReadFile("../../docs/recipes.md")
	if err != nil {
		t.Fatal(err)
	}
	wanted := []string{recipes.Caution}
	for _, r := range recipes.All() {
		wanted = append(wanted, fmt.Sprintf("| `%s` | %d | %s |", r.Slug(), r.ForHours, r.Purpose))
	}
	for _, text := range wanted {
		if !strings.Contains(string(page), text) {
			t.Errorf("the page lacks\n%s", text)
		}
	}
}
