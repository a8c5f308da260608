//! For tests of the built program: a file that says where each labelled widget is.
//!
//! It is made from the accessibility tree. The system's own way to that tree needs a desktop's buses, and does
//! not reach through Wine.

use std::{env, fs, path::PathBuf};

use eframe::egui::{Context, FullOutput, Plugin, accesskit::Node};
use serde_json::{Value, json};

struct WidgetDump {
    path: PathBuf,
    written: Value,
}

/// Does nothing unless `HUMROLL_WIDGET_DUMP` names the file.
pub(crate) fn install(context: &Context) {
    if let Some(path) = env::var_os("HUMROLL_WIDGET_DUMP") {
        context.enable_accesskit();
        context.add_plugin(WidgetDump { path: path.into(), written: Value::Null });
    }
}

/// Its edges are in pixels from the window's top left corner: left, top, right and bottom.
fn describe(node: &Node, pixels_per_point: f32) -> Option<Value> {
    let label = node.label().or(node.value())?;
    let bounds = node.bounds()?;
    let edges = [bounds.x0, bounds.y0, bounds.x1, bounds.y1].map(|it| (it as f32 * pixels_per_point) as u32);
    Some(json!({ "label": label, "enabled": !node.is_disabled(), "edges": edges }))
}

impl Plugin for WidgetDump {
    fn debug_name(&self) -> &'static str {
        "widget dump"
    }

    fn output_hook(&mut self, _: &Context, output: &mut FullOutput) {
        let Some(tree) = &output.platform_output.accesskit_update else { return };
        let widgets =
            tree.nodes.iter().filter_map(|(_, node)| describe(node, output.pixels_per_point)).collect();
        // By way of another file, so that no reader sees half of it.
        let partial = self.path.with_extension("partial");
        if widgets != self.written
            && fs::write(&partial, Value::to_string(&widgets))
                .and_then(|()| fs::rename(partial, &self.path))
                .is_ok()
        {
            self.written = widgets;
        }
    }
}
