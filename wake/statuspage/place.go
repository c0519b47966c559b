package statuspage

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/textutil"
)

// choice is one of the values that a field offers.
type choice struct {
	Value, Text, Note string
	Chosen            bool
}

// place is what a visitor typed for a site, and what that may mean.
type place struct {
	Choices  []choice
	Hint     string
	Credit   string
	Location forecast.Location // zero until one is chosen
	Name     string            // of the chosen place; empty for coordinates
}

const placesOffered = 8

// findPlace reads coordinates, or else searches. Among several matches it takes only
// the one whose id is chosen. The error tells the visitor what to do.
func (h *Handler) findPlace(ctx context.Context, typed, chosen string) (place, error) {
	typed = strings.TrimSpace(typed)
	if typed == "" {
		return place{}, errors.New("type a town, or coordinates such as 52.52, 13.41")
	}
	if lat, lng, ok := coordinatesIn(typed); ok {
		return place{Location: forecast.Location{Latitude: lat, Longitude: lng}}, nil
	}
	if h.forms.Places == nil {
		return place{}, errors.New("type the latitude and longitude, such as 52.52, 13.41")
	}
	found, err := h.forms.Places.Places(ctx, typed, "")
	if err != nil {
		return place{}, fmt.Errorf("the search failed (%w); try again, or type coordinates such as 52.52, 13.41", err)
	}
	p := place{Hint: found.Hint(), Credit: found.Attribution}
	for _, match := range found.Places[:min(len(found.Places), placesOffered)] {
		c := choiceOf(match)
		if c.Chosen = c.Value == chosen || len(found.Places) == 1 && p.Hint == ""; c.Chosen {
			p.Location.ID, p.Name = c.Value, match.Name
		}
		p.Choices = append(p.Choices, c)
	}
	switch {
	case len(p.Choices) == 0:
		return p, errors.New("no place has this name; try the nearest town, or coordinates such as 52.52, 13.41")
	case p.Location.ID == "":
		return p, errChoosePlace
	}
	return p, nil
}

func choiceOf(p lookup.Place) choice {
	area := strings.Trim(p.Region+", "+p.Country, ", ")
	return choice{Value: p.ID(), Text: p.Name, Note: fmt.Sprintf("%s (%.2f, %.2f)", area, p.Site.Lat, p.Site.Lng)}
}

var errChoosePlace = errors.New("choose which of these it is")

// coordinatesIn reads two numbers, as a map gives them.
func coordinatesIn(typed string) (lat, lng *float64, ok bool) {
	parts := strings.Fields(strings.NewReplacer(", ", " ", ";", " ").Replace(strings.Trim(typed, "()")))
	if len(parts) == 1 && strings.Contains(typed, ".") {
		parts = strings.Split(parts[0], ",")
	}
	if len(parts) != 2 {
		return nil, nil, false
	}
	lat, _ = textutil.ParseNumber[float64](strings.Replace(parts[0], ",", ".", 1))
	lng, _ = textutil.ParseNumber[float64](strings.Replace(parts[1], ",", ".", 1))
	return lat, lng, lat != nil && lng != nil
}
