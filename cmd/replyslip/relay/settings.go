package relay

// Settings is what `replyslip serve` reads beyond the settings of the services.
type Settings struct {
	DataDir        string `env:"REPLYSLIP_DATA_DIR" doc:"Where serve keeps its database and secrets. Default: replyslip in the user's data directory; /var/lib/replyslip for root."`
	BackupsKept    uint   `env:"REPLYSLIP_MIGRATION_BACKUPS" envDefault:"3" doc:"How many of the backups that serve takes before a migration it keeps, in backups/ of its data directory. With 0 it takes none."`
	PostgresBin    string `env:"REPLYSLIP_POSTGRES_BIN" doc:"The folder with initdb and postgres. Default: the newest installed, else a download."`
	PostgresMirror string `env:"REPLYSLIP_POSTGRES_ARCHIVE" doc:"The URL of a Postgres archive to download and use in place of an installed one: a mirror of the pinned archive, unless a checksum is set too."`
	PostgresSHA256 string `env:"REPLYSLIP_POSTGRES_SHA256" doc:"The SHA-256 of REPLYSLIP_POSTGRES_ARCHIVE."`
}
