package settings

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/internal/textutil"
)

const (
	targetPrefix = "WEATHERWAKE_TARGET_"
	secretSuffix = "_SECRET"
	ownersSuffix = "_OWNERS"

	webhookURL    = "WEATHERWAKE_WEBHOOK_URL"
	webhookSecret = "WEATHERWAKE_WEBHOOK_SECRET"
	defaultTarget = targetPrefix + "DEFAULT"
)

var targetName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// Target is a place where events can go.
type Target struct {
	Name        string // in lower case
	URL, Secret string
	Owners      []string // who may use it besides the operator; nil if that is not set
	// The variables that set them, for use in messages.
	URLSetting, SecretSetting, OwnersSetting string
}

func isTargetSetting(name string) bool { return strings.HasPrefix(name, targetPrefix) }

// normalise trims the values and drops the empty ones. It puts the names of
// target settings in upper case, since a target's name ignores case.
func normalise(vars map[string]string) (map[string]string, error) {
	folded := make(map[string]string, len(vars))
	for name, value := range vars {
		if value = strings.TrimSpace(value); value == "" {
			continue
		}
		if isTargetSetting(name) {
			name = strings.ToUpper(name)
		}
		if other, set := folded[name]; set && other != value {
			return nil, fmt.Errorf("%s is set twice, in different letter case; keep one", name)
		}
		folded[name] = value
	}
	return folded, nil
}

// readTargets returns the targets in the order of their names.
func readTargets(vars map[string]string) (targets []Target, err error) {
	if vars[webhookURL] != "" && vars[defaultTarget] != "" {
		return nil, fmt.Errorf("%s and %s both set the target named default; keep one", webhookURL, defaultTarget)
	}
	for _, setting := range slices.Sorted(maps.Keys(vars)) {
		own := setting
		if setting == webhookURL {
			own = defaultTarget
		}
		if !isTargetSetting(own) || strings.HasSuffix(own, secretSuffix) || isOwnersSetting(own, vars[setting]) {
			continue
		}
		t := Target{Name: strings.ToLower(own[len(targetPrefix):]), URL: vars[setting], URLSetting: setting, SecretSetting: webhookSecret}
		if !targetName.MatchString(t.Name) {
			return nil, fmt.Errorf("%s must end in a name of 1 to 64 letters, digits and underscores", textutil.Line(setting, 100))
		}
		if vars[own+secretSuffix] != "" {
			t.SecretSetting = own + secretSuffix
		}
		t.Secret, t.OwnersSetting = vars[t.SecretSetting], own+ownersSuffix
		if isOwnersSetting(t.OwnersSetting, vars[t.OwnersSetting]) {
			t.Owners = splitOwners(vars[t.OwnersSetting])
		}
		targets = append(targets, t)
	}
	slices.SortFunc(targets, func(a, b Target) int { return strings.Compare(a.Name, b.Name) })
	return targets, nil
}

// isOwnersSetting tells a target's owners from a target with a name such as site_owners.
func isOwnersSetting(name, value string) bool {
	return strings.HasSuffix(name, ownersSuffix) && !strings.Contains(value, "://")
}

// splitOwners splits only at commas, as an owner's name may hold spaces.
func splitOwners(list string) (owners []string) {
	for owner := range strings.SplitSeq(list, ",") {
		if owner = strings.TrimSpace(owner); owner != "" {
			owners = append(owners, owner)
		}
	}
	return owners
}

// setsTarget reports whether a variable is the URL, the secret or the owners of a target.
func (s Settings) setsTarget(name string) bool {
	return slices.ContainsFunc(s.Targets, func(t Target) bool {
		return t.URLSetting == name || t.SecretSetting == name || t.OwnersSetting == name
	})
}
