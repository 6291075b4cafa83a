package filestore

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// No test in this file makes a request.

func TestAURLNamesItsStoreWithoutItsKeys(t *testing.T) {
	t.Parallel()
	for url, name := range map[URL]string{
		"s3://key:secret@files":   "s3://files",
		"S3://key:secret@files/":  "s3://files",
		"s3://key:secret@files/a": "s3://files/a",
		"s3://key:secret@files/a/b.c/?endpoint=http://127.0.0.1:8333/&region=auto": "s3://files/a/b.c",
		"s3://files/a?credentials=role&endpoint=http%3A%2F%2F127.0.0.1":            "s3://files/a",
	} {
		require.Equal(t, name, newS3(t, url).Name())
	}
}

func TestASecretKeyIsTakenAsPastedOrEscaped(t *testing.T) {
	t.Parallel()
	for _, url := range []URL{"s3://key:a/b+c@d?e:f@files", "s3://key:a%2Fb%2Bc%40d%3Fe%3Af@files"} {
		at, err := url.parse()
		require.NoError(t, err)
		keys, err := at.credentials.GetWithContext(nil)
		require.NoError(t, err)
		require.Equal(t, "key", keys.AccessKeyID)
		require.Equal(t, "a/b+c@d?e:f", keys.SecretAccessKey)
	}
}

func TestAWrongURLIsExplainedAndNotRepeated(t *testing.T) {
	t.Parallel()
	for text, advice := range map[string]string{
		"hidden":                                           "must look like",
		"https://key:hidden@files":                         "must look like",
		"s3://key:hidden":                                  "must name a bucket",
		"s3://key:hidden@host:9000/files":                  "?endpoint=URL",
		"s3://key:hidden@files/../other":                   "prefix",
		"s3://files":                                       "credentials=role",
		"s3://hidden@files":                                "credentials=role",
		"s3://files?credentials=hidden":                    "credentials=role",
		"s3://key:hidden@files?credentials=role":           "either",
		"s3://key:hidden%@files":                           "%25",
		"s3://key:secret@files?hidden=1":                   "only options",
		"s3://key:hidden@files?endpoint=":                  "one value",
		"s3://key:hidden@files?endpoint=host:9000":         "https://HOST",
		"s3://key:hidden@files?endpoint=https://host/path": "no path",
		"s3://key:hidden@files?region=eu+west":             "region",
	} {
		err := new(URL).UnmarshalText([]byte(text))
		require.ErrorContains(t, err, advice, text)
		require.NotContains(t, err.Error(), "hidden")
	}
}
