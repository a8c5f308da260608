//! The card on which a note's values are typed.

use eframe::egui::{Area, DragValue, Grid, Id, Order, RichText, Ui, vec2};
use humroll_score::Note;
use humroll_sketch::Lane;

use super::{
    editor::Editor,
    edits,
    shown::{ShownNote, name_of},
    slides,
    surface::Surface,
};
use crate::{
    fields,
    position::{self, Counted},
    widgets,
};

impl Editor {
    pub(super) fn show_properties(&mut self, ui: &Ui, surface: &Surface, lane: &Lane, notes: &[ShownNote]) {
        let Some(shown) = notes.iter().find(|it| self.shows_properties && self.is_selected(it)) else {
            self.shows_properties = false;
            self.properties_at = None;
            return;
        };
        let mut note = shown.note.clone();
        // It stays there, so that a field does not slip from under the pointer as its note moves.
        let place = *self.properties_at.get_or_insert(surface.rect_of(&note).left_bottom() + vec2(0.0, 6.0));
        let area = Area::new(Id::unique("properties")).order(Order::Foreground).fixed_pos(place);
        area.show(ui, |ui| {
            widgets::card(ui, surface.palette.line).show(ui, |ui| {
                Grid::new("values").num_columns(2).show(ui, |ui| {
                    let is_hit = surface.rows.are_drums();
                    if is_hit {
                        ui.label(RichText::new("Drum").weak());
                        let options =
                            Vec::from_iter(surface.notes_in_view().map(|row| (row, name_of(row, lane))));
                        let shown = name_of(note.midi, lane);
                        let picked =
                            widgets::menu(ui, "Drum", 90.0, shown, note.midi, options.into_iter().rev());
                        note.midi = picked.unwrap_or(note.midi);
                        ui.end_row();
                    }
                    let mut row = |name: &str, field: DragValue<'_>| {
                        ui.label(RichText::new(name).weak());
                        let changed = fields::number(ui, name, 90.0, field).changed();
                        ui.end_row();
                        changed
                    };
                    let mut midi = note.midi.get();
                    let mut percent = note.velocity * 100.0;
                    if !is_hit && row("Pitch", fields::note_field(&mut midi)) {
                        note.midi = humroll_score::NoteNumber::saturating(midi.into());
                    }
                    let meter = lane.phrase.meter;
                    row("Start", position::field(&mut note.start.0, meter, Counted::FromOne));
                    let length =
                        position::field(&mut note.length.0, meter, Counted::FromZero).range(0.01..=4096.0);
                    if !is_hit {
                        row("Length", length.clamp_existing_to_range(false));
                    }
                    let velocity =
                        DragValue::new(&mut percent).range(1.0..=100.0).clamp_existing_to_range(false);
                    if row("Velocity", velocity.max_decimals(0).suffix("%")) {
                        note.velocity = percent / 100.0;
                    }
                    // FL Studio numbers them from 1, like the MIDI channels that they stand for.
                    let mut colour = note.color + 1;
                    if !is_hit && row("Colour group", DragValue::new(&mut colour).range(1..=Note::COLORS)) {
                        note.color = colour - 1;
                    }
                    if !is_hit {
                        ui.checkbox(&mut note.slide, "Slide")
                            .on_hover_text("Silent. It bends the notes under it");
                        ui.checkbox(&mut note.porta, "Porta")
                            .on_hover_text("It glides in from the note before");
                        ui.end_row();
                    }
                });
                self.shows_properties = !ui.button("Done").clicked();
            });
        });
        let edits = slides::followed(edits::changing(shown.change_to(note)), notes);
        self.commit(edits, Some(ui.input(|input| input.time)));
    }
}
