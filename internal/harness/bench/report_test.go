package bench

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"text/tabwriter"
)

// row is one kind of work, as done by each contender or at each size.
type row struct {
	Work    string
	Unit    unit
	Figures []figure
	Goals   []goal
}

// figure sums up a contender's rounds.
type figure struct {
	Name   string
	Median float64
	Min    float64
	Max    float64
}

type goal struct {
	Name  string
	Value float64
	Want  string
	Met   bool
}

func atLeast(name string, value, limit float64) goal {
	return goal{name, value, fmt.Sprint("≥ ", limit), value >= limit}
}

func atMost(name string, value, limit float64) goal {
	return goal{name, value, fmt.Sprint("≤ ", limit), value <= limit}
}

func ratio(a, b figure) float64 { return a.Median / b.Median }

type unit string

const (
	nanoseconds  unit = "ns"
	microseconds unit = "µs"
	milliseconds unit = "ms"
	perSecond    unit = "/s"
	megabytes    unit = "MB"
	requests     unit = "calls"
)

func (u unit) fromNanoseconds(n float64) float64 {
	switch u {
	case microseconds:
		return n / 1e3
	case milliseconds:
		return n / 1e6
	case perSecond:
		return 1e9 / n
	}
	return n
}

func printRows(out io.Writer, rows []row) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintf(w, "\n%s\n", row.Work)
		for _, f := range row.Figures {
			spread := ""
			if f.Min != f.Max {
				spread = short(f.Min) + " to " + short(f.Max)
			}
			fmt.Fprintf(w, "  %-36s\t%8s %-5s\t%s\n", f.Name, short(f.Median), row.Unit, spread)
		}
		for _, g := range row.Goals {
			verdict := "met"
			if !g.Met {
				verdict = "MISSED"
			}
			fmt.Fprintf(w, "  %-36s\t%8s\tgoal %s: %s\n", g.Name, short(g.Value), g.Want, verdict)
		}
	}
	return w.Flush()
}

// short writes three significant digits, with no exponent.
func short(v float64) string {
	if v == 0 {
		return "0"
	}
	decimals := 2 - int(math.Floor(math.Log10(v)))
	step := math.Pow10(-decimals)
	return strconv.FormatFloat(math.Round(v/step)*step, 'f', max(0, decimals), 64)
}
