package forecast

import (
	"encoding/json"
	"errors"

	"github.com/weatherwake/weatherwake/rule"
)

// Observation is one hour as an instrument measured it. As in a forecast, a
// gust or an amount is for the hour that begins at Start, and any other value
// is for Start itself.
//
// In JSON it is a line of an archive's truth: the hour's object, with
// "gust_reported":false where GustIsLowerBound is set.
type Observation struct {
	Hour rule.Hour

	// GustIsLowerBound is set if the station reported no gust in the hour, so
	// that the hour's gust is only the highest sustained wind that it reported.
	GustIsLowerBound bool
}

// Estimated returns the hour with a likely gust in place of a lower bound, which
// would flatter every rule on gusts. The estimate is half as strong again as the
// sustained wind, plus 4 km/h for the puffs of a calm, and never below the bound.
func (o Observation) Estimated() rule.Hour {
	bound, hasGust := o.Hour.Value(rule.WindGust)
	if !hasGust || !o.GustIsLowerBound {
		return o.Hour
	}
	wind, hasWind := o.Hour.Value(rule.WindSpeed)
	if !hasWind {
		wind = bound
	}
	o.Hour.Set(rule.WindGust, max(bound, 1.5*wind+4))
	return o.Hour
}

// MarshalJSON implements [json.Marshaler].
func (o Observation) MarshalJSON() ([]byte, error) {
	text, err := o.Hour.MarshalJSON()
	if err != nil || !o.GustIsLowerBound {
		return text, err
	}
	return append(text[:len(text)-1], `,"gust_reported":false}`...), nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (o *Observation) UnmarshalJSON(data []byte) error {
	if err := o.Hour.UnmarshalJSON(data); err != nil {
		return err
	}
	var flags struct {
		GustReported *bool `json:"gust_reported"`
	}
	if json.Unmarshal(data, &flags) != nil {
		return errors.New("gust_reported must be true, false or null")
	}
	o.GustIsLowerBound = flags.GustReported != nil && !*flags.GustReported
	return nil
}
