package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/wake/backtest"
)

func TestPoolWeighsBandsByTheirWakes(t *testing.T) {
	high := backtest.Band{From: 0.5, Until: 1, Wakes: 30, Stated: 1, Held: 0.5}
	low := backtest.Band{Until: 0.5, Wakes: 2, Stated: 0.25, Held: 0.5}
	got := pool(pool(nil, []backtest.Band{high}), []backtest.Band{low, {From: 0.5, Until: 1, Wakes: 10, Stated: 0.5, Held: 1}})
	want := []backtest.Band{low, {From: 0.5, Until: 1, Wakes: 40, Stated: 0.875, Held: 0.625}}
	if diff := cmp.Diff(want, got); diff != "" {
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
