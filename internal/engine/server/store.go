package server

import (
	"database/sql"
	"fmt"
	"os"

	"go.temporal.io/server/common/config"
	sqliteplugin "go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	"go.temporal.io/server/schema/sqlite"

	"github.com/uidebug/uidebug/internal/engine"
)

// openStore returns the settings of a usable database at path. Nothing in it is needed once a run has ended, so one
// that cannot be read is replaced.
func openStore(path string) (*config.SQL, error) {
	if !usable(path) {
		if err := create(path); err != nil {
			return nil, fmt.Errorf("creating the engine's database: %w", err)
		}
	}
	// A commit outlasts a crash of the engine without a sync. One of the machine ends the runs' browsers too.
	return storeAt(path, map[string]string{"journal_mode": "wal", "synchronous": "normal"}), nil
}

func storeAt(path string, pragmas map[string]string) *config.SQL {
	return &config.SQL{PluginName: sqliteplugin.PluginName, DatabaseName: path, ConnectAttributes: pragmas}
}

func usable(path string) bool {
	if _, err := os.Stat(path); err != nil {
		return false
	}
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return false
	}
	defer db.Close()
	var namespaces int
	var state string
	return db.QueryRow("PRAGMA quick_check(1)").Scan(&state) == nil && state == "ok" &&
		db.QueryRow("SELECT count(*) FROM namespaces").Scan(&namespaces) == nil && namespaces > 0
}

// create builds the database under another name, so that a crash leaves no half-made schema.
func create(path string) error {
	draft := path + ".new"
	for _, stale := range []string{path, path + "-wal", path + "-shm", draft} {
		if err := os.RemoveAll(stale); err != nil {
			return err
		}
	}
	store := storeAt(draft, map[string]string{"journal_mode": "off", "synchronous": "off"})
	if err := sqlite.SetupSchema(store); err != nil {
		return err
	}
	namespace, err := sqlite.NewNamespaceConfig(clusterName, engine.Namespace, false, nil)
	if err != nil {
		return err
	}
	if err := sqlite.CreateNamespaces(store, namespace); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
