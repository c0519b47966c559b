package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/recipes"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
)

// optionFlag is the flag for one of a wake's options.
type optionFlag struct {
	wake.Option
	request *wake.Request
}

func (f optionFlag) Set(text string) error { return f.Option.Set(f.request, text) }
func (f optionFlag) String() string        { return strings.Join(f.Values(f.request), "; ") }
func (f optionFlag) Type() string          { return f.Arg }

// addOptionFlag adds the flag that sets an option in r.
func addOptionFlag(cmd *cobra.Command, o wake.Option, r *wake.Request) {
	help := o.Help
	for _, other := range wake.Options() {
		if strings.Contains(other.Name, "_") {
			help = strings.ReplaceAll(help, " "+other.Name, " --"+other.Flag) // but not as a key in JSON
		}
	}
	flag := cmd.Flags().VarPF(optionFlag{o, r}, o.Flag, "", help)
	switch {
	case o.Field() == "location":
		flag.Value = &siteFlag{Value: flag.Value}
	case o.Kind == wake.SwitchOption:
		flag.Value, flag.NoOptDefVal = switchFlag{flag.Value}, "true"
	case o.Kind == wake.ListOption:
		flag.Usage += " Repeat for more."
	}
}

// switchFlag makes pflag show no argument, and no default.
type switchFlag struct{ pflag.Value }

func (switchFlag) Type() string { return "bool" }

// addLocationFlags adds the flags that name a site.
func addLocationFlags(cmd *cobra.Command) *forecast.Location {
	r := new(wake.Request)
	for _, o := range wake.Options() {
		if o.Field() == "location" {
			addOptionFlag(cmd, o, r)
		}
	}
	return &r.Location
}

// addWakeFlags adds a flag for each of a wake's options, and returns what they set.
func addWakeFlags(cmd *cobra.Command) *wake.Request {
	r, f := new(wake.Request), cmd.Flags()
	f.SortFlags = false
	for _, o := range wake.Options() {
		addOptionFlag(cmd, o, r)
	}
	f.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.NewReplacer("idempotency-key", "key", "idempotency_key", "key", "_", "-").Replace(name))
	})

	complete(cmd, "rule", rule.AllMetrics.Names()...)
	complete(cmd, "recipe", recipes.Slugs()...)
	complete(cmd, "source", forecast.Auto, "nws", "google", "open-meteo", "met-norway", "synthetic")
	return r
}

// complete offers a flag's values to the shell.
func complete(cmd *cobra.Command, flag string, values ...string) {
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// number is a flag that stays nil until it is given.
type number[T int | float64] struct{ value **T }

func (n number[T]) Set(text string) (err error) {
	*n.value, err = textutil.ParseNumber[T](text)
	return err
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

// siteFlag is a flag that names a site. Unlike other flags it refuses a second
// value, since the first site would be dropped without a word.
type siteFlag struct {
	pflag.Value
	given bool
}

func (f *siteFlag) Set(text string) error {
	first := f.String()
	if err := f.Value.Set(text); err != nil {
		return err
	}
	if f.given && f.String() != first {
		return fmt.Errorf("it was already given as %s, and names one site; "+
			"run the command once for each site, or list them in a file for --from", first)
	}
	f.given = true
	return nil
}
