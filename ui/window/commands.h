#pragma once

// What the menus and buttons do, where that takes a dialog or a decision.
namespace feldspar {

class MainWindow;

namespace commands {

void open_folder(MainWindow& window);
void open_file(MainWindow& window);
void open_volume(MainWindow& window);
void open_project(MainWindow& window);
void save_project(MainWindow& window);
void save_preset(MainWindow& window);
void save_recipe(MainWindow& window);
void copy_command_line(MainWindow& window);

void preview(MainWindow& window);
void choose_region(MainWindow& window);
void use_whole_field(MainWindow& window);
void reconstruct(MainWindow& window);
void reconstruct_to_file(MainWindow& window);
void reconstruct_live(MainWindow& window);

void export_volume(MainWindow& window);
void export_region(MainWindow& window);

void show_about(MainWindow& window);

}  // namespace commands
}  // namespace feldspar
