package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/recipes"
	"github.com/weatherwake/weatherwake/rule"
)

// recipeList is what recipes prints.
type recipeList struct {
	Recipes []recipes.Recipe `json:"recipes"`
	Caution string           `json:"caution"`
}

func (a *app) recipesCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "recipes [NAME]",
		Short:     "Show example wakes for trades that wait on weather",
		Example:   "  weatherwake recipes\n  weatherwake recipes crane-lift",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: recipes.Slugs(),
		RunE: func(_ *cobra.Command, args []string) error {
			list := recipeList{recipes.All(), recipes.Caution}
			if len(args) == 1 {
				r, err := recipes.Find(args[0])
				if err != nil {
					return badInput(err)
				}
				list.Recipes = []recipes.Recipe{r}
			}
			return show(a, list, printRecipes)
		},
	}
}

func printRecipes(w io.Writer, list recipeList) {
	for _, r := range list.Recipes {
		render.Field(w, fmt.Sprintf("%-18s", r.Slug()), r.Purpose)
		for i, text := range r.Rules {
			if imperial := r.ImperialRules[i]; imperial != text {
				text += "  (imperial: " + imperial + ")"
			}
			render.Field(w, strings.Repeat(" ", 20), text)
		}
		render.Field(w, strings.Repeat(" ", 18), r.Options())
		fmt.Fprintln(w)
	}
	render.Field(w, "", "Start from one with --recipe NAME. "+list.Caution)
}

// metric is one entry of what metrics prints.
type metric struct {
	Name       string    `json:"name"`
	Kind       rule.Kind `json:"kind"`
	Unit       string    `json:"unit,omitempty"`
	Meaning    string    `json:"meaning"`
	OtherUnits []string  `json:"other_units,omitempty"`
	Values     []string  `json:"values,omitempty"`
	Computed   bool      `json:"computed,omitempty"`
	Sources    []string  `json:"sources,omitempty"`
}

func (a *app) metricsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "metrics",
		Short:   "List what rules can read, in which units, and from which sources",
		Example: "  weatherwake metrics",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			sources, err := a.sources()
			if err != nil {
				return err
			}
			var list []metric
			for m := range rule.AllMetrics.All() {
				info := m.Info()
				entry := metric{info.Name, info.Kind, info.Unit, info.Meaning, info.Spellings, info.Categories, info.Computed, nil}
				for _, s := range sources {
					_, hasAlerts := s.(lookup.AlertSource)
					if about := s.Info(); (about.Metrics.Has(m) || m == rule.Warning && hasAlerts) && about.Name != "synthetic" {
						entry.Sources = append(entry.Sources, about.Name)
					}
				}
				list = append(list, entry)
			}
			return show(a, list, printMetrics)
		},
	}
}

func printMetrics(w io.Writer, list []metric) {
	for _, m := range list {
		sentences := []string{m.Meaning + "."}
		for _, part := range []struct {
			lead  string
			items []string
		}{{"Also ", m.OtherUnits}, {"One of ", m.Values}, {"From ", m.Sources}} {
			if len(part.items) > 0 {
				sentences = append(sentences, part.lead+strings.Join(part.items, ", ")+".")
			}
		}
		render.Field(w, fmt.Sprintf("%-30s", m.Name), strings.Join(sentences, " "))
	}
}
