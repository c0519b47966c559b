package statuspage

import (
	"testing"
	"time"
)

func TestWords(t *testing.T) {
	now := time.Date(2027, 3, 13, 17, 0, 0, 0, time.UTC) // noon in New York, the day before its clocks go forward
	l := localTo("America/New_York", now)
	in := func(hours float64) time.Time { return now.Add(time.Duration(hours * float64(time.Hour))) }
	for _, tc := range []struct{ got, want string }{
		{l.stretch(in(1), in(4)), "Sat 13 Mar, 13:00–16:00 EST"},
		{l.stretch(in(9), in(12)), "Sat 13 Mar, 21:00–00:00 EST"},
		{l.stretch(in(9), in(13)), "Sat 13 Mar, 21:00 to Sun 14 Mar, 01:00 EST"},
		{l.stretch(in(13), in(15)), "Sun 14 Mar, 01:00 EST to Sun 14 Mar, 04:00 EDT"},
		{localTo("Nowhere/Known", now).moment(now), "Sat 13 Mar, 17:00 UTC"},
		{l.progress(in(0.001), in(3)), "starts in 1 min"},
		{l.progress(now, in(3)), "under way"},
		{l.progress(in(-5), in(-1.5)), "ended 1 h 30 min ago"},
		{l.due(in(-0.02)), "due now"},
		{l.due(in(-0.5)), "30 min overdue"},
		{l.due(in(0.9999)), "in 1 h"},
		{l.relative(in(30.6)), "in 31 h"},
		{l.relative(in(-100)), "4 days ago"},
		{percent(new(1.0)), "99%"},
		{percent(new(0.654)), "65%"},
		{percent(new(0.0)), "under 1%"},
		{figure(-1e-9), "0"},
		{figure(0.0004), "0.0004"},
		{axisLabel(0.0004), ".0004"},
		{axisLabel(0.00004), ""},
		{figure(0.1 + 0.2), "0.3"},
		{axisLabel(12500), "12.5k"},
		{axisLabel(-12.25), ""},
	} {
		if tc.got != tc.want {
			t.Errorf("got %q, want %q", tc.got, tc.want)
		}
	}
}
