package starter

import "testing"

func TestAWordForMissingIsAClassBesideAnother(t *testing.T) {
	for want, column := range map[string]cells{
		`category("APAC", "EU", "NA")`: cycle("EU", "NA", "", "APAC", "na", "NA", "#N/A", "EU"),
		`category("EU", "NA")`:         cycle("EU", "NA", "NULL"),
		`category("APAC", "EU")`:       cycle("EU", "NA", "APAC"),
	} {
		check(t, tableWith("region", column), Options{Target: "answer"}, "input region "+want)
	}
	check(t, tableWith("region", cycle("EU", "NA", "")), Options{Target: "region"}, `target region class("EU", "NA")`)
	check(t, tableWith("flag", cycle("0", "1", "NA", "")), Options{Target: "flag"}, `target flag class(2)`)
}
