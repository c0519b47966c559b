//go:build integration

package backtest_test

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/wake/backtest"
)

// pool adds more wakes to the bands that they fall in.
func pool(bands, more []backtest.Band) []backtest.Band {
	for _, b := range more {
		i, found := slices.BinarySearchFunc(bands, b, func(a, b backtest.Band) int { return cmp.Compare(a.From, b.From) })
		if !found {
			bands = slices.Insert(bands, i, b)
			continue
		}
		all := &bands[i]
		all.Wakes += b.Wakes
		share := float64(b.Wakes) / float64(all.Wakes)
		all.Stated += share * (b.Stated - all.Stated)
		all.Held += share * (b.Held - all.Held)
	}
	return bands
}

// drawReliability plots, as SVG, the share of windows that held against the
// confidence stated for them.
func drawReliability(w io.Writer, builtIn, learned []backtest.Band) error {
	const left, top, side = 64.0, 24.0, 400.0
	x := func(share float64) float64 { return left + share*side }
	y := func(share float64) float64 { return top + (1-share)*side }
	var svg strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }

	add(`<svg xmlns="http://www.w3.org/2000/svg" width="530" height="480" viewBox="0 0 530 480" font-family="sans-serif" font-size="13" fill="#333">`)
	add(`<title>Share of windows that held, by stated confidence</title><rect width="530" height="480" fill="#fff"/>`)
	for tick := range 6 {
		v := float64(tick) / 5
		add(`<path d="M%.0f %.0fv%.0fM%.0f %.0fh%.0f" stroke="#e4e4e4"/>`, x(v), top, side, left, y(v), side)
		add(`<text x="%.0f" y="%.0f" text-anchor="middle">%.1f</text>`, x(v), y(0)+18, v)
		add(`<text x="%.0f" y="%.0f" text-anchor="end">%.1f</text>`, left-8, y(v)+4, v)
	}
	add(`<path d="M%.0f %.0fL%.0f %.0f" stroke="#888" stroke-dasharray="5 4"/>`, x(0), y(0), x(1), y(1))
	add(`<text x="%.0f" y="%.0f" text-anchor="middle">Stated confidence</text>`, x(0.5), y(0)+42)
	add(`<text transform="translate(20 %.0f) rotate(-90)" text-anchor="middle">Share that held</text>`, y(0.5))
	add(`<text x="%.0f" y="%.0f">Each point is labelled with its number of wakes.</text>`, x(0.02), y(0.94))
	points := func(name, colour string, legendAt float64, bands []backtest.Band, labelBy float64, anchor string) {
		add(`<text x="%.0f" y="%.0f" fill="%s">● %s</text>`, x(0.02), y(legendAt), colour, name)
		for _, b := range bands {
			add(`<circle cx="%.1f" cy="%.1f" r="4" fill="%s"/>`, x(b.Stated), y(b.Held), colour)
			add(`<text x="%.1f" y="%.1f" font-size="11" fill="%s" text-anchor="%s">%d</text>`, x(b.Stated)+labelBy, y(b.Held)+4+labelBy/2, colour, anchor, b.Wakes)
		}
	}
	points("built-in model", "#b85c00", 0.89, builtIn, 8, "start")
	points("learning from nothing", "#1668b0", 0.84, learned, -8, "end")
	add(`</svg>`)
	_, err := io.WriteString(w, svg.String())
	return err
}

func TestPoolWeighsBandsByTheirWakes(t *testing.T) {
	high := backtest.Band{From: 0.5, Until: 1, Wakes: 30, Stated: 1, Held: 0.5}
	low := backtest.Band{Until: 0.5, Wakes: 2, Stated: 0.25, Held: 0.5}
	got := pool(pool(nil, []backtest.Band{high}), []backtest.Band{low, {From: 0.5, Until: 1, Wakes: 10, Stated: 0.5, Held: 1}})
	want := []backtest.Band{low, {From: 0.5, Until: 1, Wakes: 40, Stated: 0.875, Held: 0.625}}
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPlotPutsStatedAcrossAndHeldUp(t *testing.T) {
	var svg strings.Builder
	if err := drawReliability(&svg, nil, []backtest.Band{{Wakes: 7, Stated: 0.5, Held: 1}}); err != nil {
		t.Fatal(err)
	}
	if want := `<circle cx="264.0" cy="24.0"`; !strings.Contains(svg.String(), want) {
		t.Errorf("no %s in\n%s", want, &svg)
	}
}
