package wake_test

import (
	"fmt"
	"testing"

	"github.com/weatherwake/weatherwake/wake"
)

func TestNotifyBetween(t *testing.T) {
	const daytime = "07:00..20:00"
	never := calmDuring()
	for name, tt := range map[string]struct {
		weather weather
		spec    wake.Spec
		story   string
	}{
		"a moment within the hours stays":        {calmDuring(16, 19), wake.Spec{NotifyBetween: daytime}, "1 met at 10 for 16"},
		"so does one just as they open":          {calmDuring(13, 16), wake.Spec{NotifyBetween: daytime}, "1 met at 7 for 13"},
		"one in the night is brought forward":    {calmDuring(32, 35), wake.Spec{NotifyBetween: daytime}, "1 met at 19.8 for 32"},
		"so is one just as they close":           {calmDuring(26, 29), wake.Spec{NotifyBetween: daytime}, "1 met at 19.8 for 26"},
		"a window first seen at night waits":     {never.until(23, calmDuring(32, 35)), wake.Spec{NotifyBetween: daytime}, "1 met at 31 for 32"},
		"a run that began in the night is later": {calmDuring(2, 12), wake.Spec{NotifyBetween: daytime}, "1 met at 7 for 7"},
		"a window that was over by morning is owned up to": {
			calmDuring(2, 5), wake.Spec{NotifyBetween: daytime, WithinHours: 12}, "1 expired at 9: outside_notify_hours",
		},
		"expiry does not wait": {never, wake.Spec{NotifyBetween: daytime, WithinHours: 29}, "1 expired at 26: no_window"},
		"nor does a revocation, though the next window does": {
			calmDuring(32, 35).until(22, calmDuring(34, 37)), wake.Spec{NotifyBetween: daytime, Watch: true},
			"1 met at 19.8 for 32; 2 revoked at 24 for 32; 3 met at 31 for 34",
		},
		"hours may wrap past midnight": {calmDuring(16, 19), wake.Spec{NotifyBetween: "22:00..06:00"}, "1 met at 5.83 for 16"},
		"they are local":               {calmDuring(16, 19), wake.Spec{NotifyBetween: daytime, Timezone: "America/New_York"}, "1 met at 0.833 for 16"},
		"confirmations are done by then": {
			never.until(14, calmDuring(32, 35)), wake.Spec{NotifyBetween: daytime, Confirmations: 3}, "1 met at 19.8 for 32",
		},
		"every run of the night is announced before it": {
			calmDuring(27, 30, 32, 35), wake.Spec{NotifyBetween: daytime, Repeat: true},
			"1 met at 19.8 for 27; 2 met at 19.8 for 32; 3 expired at 45: completed",
		},
		"a wake that sleeps long wakes for them too": {calmDuring(30, 40), wake.Spec{NotifyBetween: daytime, Confidence: 0.5}, "1 met at 19.8 for 30"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tt.weather)
			r.register(tt.spec)
			r.runTo(50)
			equal(t, "story", r.story(), tt.story)
		})
	}
}

func TestStatusSaysWhenTheNotifyHoursLetAWakeFire(t *testing.T) {
	r := newRig(t, calmDuring(32, 35))
	id := r.register(wake.Spec{NotifyBetween: "7am to 8pm"})
	r.runTo(10)
	w := r.get(id)
	equal(t, "the canonical form", w.Condition.NotifyBetween, "07:00..20:00")
	contains(t, "waiting", w.Waiting, "fires at Mon 1 Mar 19:50 UTC")
}

func TestNotifyBetweenIsRefused(t *testing.T) {
	r := newRig(t, calmDuring())
	r.source.info.Zones = false
	for want, spec := range map[string]wake.Spec{
		`notify_between: is "mornings"; it must be two local times`: {NotifyBetween: "mornings"},
		"notify_between: 07:00..20:00 does not come":                {NotifyBetween: "7..20", WithinHours: 9, Timezone: "UTC"},
		"set timezone": {NotifyBetween: "7..20"},
	} {
		_, err := r.Register(t.Context(), lift(spec))
		contains(t, "the refusal", fmt.Sprint(err), want)
	}
}
