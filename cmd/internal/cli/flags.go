package cli

import (
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/recipes"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
)

// wakeFlags are a wake's fields on the command line.
type wakeFlags struct {
	request wake.Request
	notice  *int
	resume  string
	recipe  string
	given   func(flag string) bool
}

// addLocationFlags adds the flags that name a site.
func addLocationFlags(cmd *cobra.Command, l *forecast.Location) {
	f := cmd.Flags()
	f.Var(number[float64]{&l.Latitude}, "lat", "latitude in `degrees`, -90 to 90")
	f.Var(number[float64]{&l.Longitude}, "lng", "longitude in `degrees`, -180 to 180")
	f.StringVar(&l.ID, "location-id", "", "an `id` from 'weatherwake places', in place of --lat and --lng")
	for _, name := range []string{"lat", "lng", "location-id"} {
		flag := f.Lookup(name)
		flag.Value = &siteFlag{Value: flag.Value}
	}
}

func addWakeFlags(cmd *cobra.Command) *wakeFlags {
	w := &wakeFlags{given: cmd.Flags().Changed}
	r, f := &w.request, cmd.Flags()
	f.SortFlags = false
	addLocationFlags(cmd, &r.Location)
	f.StringVar(&w.recipe, "recipe", "", "start from the recipe with this `name`: other flags replace its options and add to its rules")
	f.StringArrayVar(&r.Rules, "rule", nil, "a `rule` that must hold, such as 'wind_gust_kmh < 30'; repeat for more")
	f.Var(number[int]{&r.ForHours}, "for-hours", "the window's length in `hours`, up to 168 (default 1)")
	f.Var(number[float64]{&r.WithinHours}, "within-hours", "the window must end within this many `hours`, up to 2160, or 9600 with --repeat (default 48)")
	f.StringVar(&r.ExpiresAt, "expires-at", "", "or by this `time`, such as 2027-03-01T18:00:00Z")
	f.Var(number[int]{&r.LeadHours}, "lead-hours", "fire once a window is this many `hours` away, up to 384 (default 6 more than the notice)")
	f.Var(number[int]{&r.Confirmations}, "confirmations", "the `number` of checks in a row, an hour apart, that must see it, up to 12 (default 1)")
	f.Var(number[float64]{&r.Confidence}, "confidence", "aim for a window with this `chance` of holding, such as 0.95")
	f.BoolVar(&r.RequireConfidence, "require-confidence", false, "expire rather than settle for a less likely window")
	f.StringVar(&r.NotBefore, "not-before", "", "the earliest `time` at which the window may start")
	f.Var(number[int]{&w.notice}, "min-notice-hours", "the window starts at least this many `hours` after the event")
	f.BoolVar(&r.Watch, "watch", false, "keep checking the window until it starts, and send wake.revoked if it fails")
	f.BoolVar(&r.Guard, "guard", false, "watch, then check until the window ends, and send wake.interrupted if the rest fails; not a safety system")
	f.BoolVar(&r.Repeat, "repeat", false, "fire once for each clear run until the deadline")
	f.StringArrayVar(&r.Notify, "notify", nil, "the `name` of a target to send events to; repeat for up to 8 (default the target named default, or the only one)")
	f.StringVar(&r.NotifyBetween, "notify-between", "", "fire only in these local `hours`, such as 07:00..20:00; bad news never waits")
	f.StringVar(&r.Timezone, "timezone", "", "an IANA `zone` for local time (default the site's)")
	f.StringVar(&r.Source, "source", "", "a source's `name`: auto, nws, google, open-meteo, met-norway or synthetic (default auto)")
	f.StringVar(&r.Station, "station", "", "the `name` of what measures the site: an ICAO id, an instrument of your own, or none (default the nearest airport)")
	f.StringVar(&w.resume, "resume", "", "any `JSON`, handed back in the event")
	f.StringVar(&r.Key, "key", "", "an idempotency `key`: repeating the request returns the first wake")
	f.StringVar(&r.Label, "label", "", "`text` for people")
	f.StringArrayVar(&r.Tags, "tag", nil, "a `tag` to find the wake by; repeat for up to 16")
	f.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.NewReplacer("idempotency-key", "key", "idempotency_key", "key", "_", "-").Replace(name))
	})

	var metrics []string
	for m := range rule.AllMetrics.All() {
		metrics = append(metrics, m.String())
	}
	complete(cmd, "rule", metrics...)
	complete(cmd, "recipe", recipes.Slugs()...)
	complete(cmd, "source", forecast.Auto, "nws", "google", "open-meteo", "met-norway", "synthetic")
	return w
}

func (w *wakeFlags) toRequest() (wake.Request, error) {
	r := w.request
	if r.Resume = json.RawMessage(w.resume); w.notice != nil {
		r.MinNoticeHours = *w.notice
	}
	if w.recipe != "" {
		return withRecipe(r, w.recipe, w.given)
	}
	return r, nil
}

func (w *wakeFlags) spec() (wake.Spec, error) {
	r, err := w.toRequest()
	if err != nil {
		return wake.Spec{}, err
	}
	return r.Spec()
}

// complete offers a flag's values to the shell.
func complete(cmd *cobra.Command, flag string, values ...string) {
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// number is a flag that stays nil until it is given. Unlike pflag's own, it
// does not read 010 as octal.
type number[T int | float64] struct{ value **T }

func (n number[T]) Set(text string) error {
	v, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), "−", "-", 1), 64)
	switch {
	case err != nil && strings.Contains(text, ","):
		return errors.New("expected one number, with a point and not a comma for decimals")
	case err != nil || math.IsNaN(v) || math.Abs(v) > math.MaxInt32:
		return errors.New("expected a finite number within the limits that --help gives")
	case float64(T(v)) != v:
		return errors.New("expected a whole number")
	}
	*n.value = new(T(v))
	return nil
}

func (n number[T]) String() string {
	if *n.value == nil {
		return ""
	}
	return strconv.FormatFloat(float64(**n.value), 'f', -1, 64)
}

func (number[T]) Type() string { return "number" }

// interval is a flag for a length of time. Unlike pflag's own, it takes days.
type interval time.Duration

func (i *interval) Set(text string) error {
	text, scale := strings.ToLower(strings.ReplaceAll(text, " ", "")), 1.0
	if days, ok := strings.CutSuffix(text, "d"); ok {
		text, scale = days+"h", 24
	}
	d, err := time.ParseDuration(text)
	length := float64(d) * scale
	if err != nil || length < float64(time.Minute) || length > float64(366*24*time.Hour) {
		return errors.New("expected from a minute to a year, with its unit, such as 30m, 6h or 1d")
	}
	*i = interval(length)
	return nil
}

func (i *interval) String() string { return time.Duration(*i).String() }

func (*interval) Type() string { return "duration" }
