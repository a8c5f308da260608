//! The session's table of operations as an MCP server, for either transport.

use std::{collections::HashMap, sync::Arc};

use humroll_error::{Error, ErrorCode};
use humroll_operations::{LIST_TOOLSETS, Operation, Operations, first_page, table};
use humroll_session::{Client, Effect, Job, Progress, Session};
use parking_lot::Mutex;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams,
        GetPromptResponse, Implementation, ListPromptsResult, ListResourceTemplatesResult,
        ListResourcesResult, ListToolsResult, PaginatedRequestParams, ProgressNotificationParam,
        ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, ResourceContents,
        ResourceUpdatedNotificationParam, ServerCapabilities, ServerConfig, SubscribeRequestParams,
        SubscriptionFilter, Tool, ToolAnnotations, UnsubscribeRequestParams,
    },
    service::{NotificationContext, RequestContext, SubscriptionContext},
};
use serde_json::{Map, Value, json};
use tokio::{sync::mpsc, task::JoinSet};

use crate::{
    McpOptions, prompts,
    resources::{self, Reader},
    toolsets,
    write_queue::{Turn, WriteQueue},
};

const INSTRUCTIONS: &str = include_str!("instructions.txt");

pub(crate) struct Server {
    session: Session,
    options: McpOptions,
    /// It gets its name from the first request that has one.
    pub(crate) client: Arc<Mutex<Client>>,
    writers: WriteQueue,
    /// Dropping a set ends its task.
    subscriptions: Mutex<HashMap<&'static str, JoinSet<()>>>,
}

/// A call that nobody waits for any more, as after a lost connection, is cancelled.
struct CancelOnDrop(Job);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Server {
    pub(crate) fn new(session: Session, options: McpOptions, client: Client, writers: WriteQueue) -> Self {
        Self {
            session,
            options,
            client: Arc::new(Mutex::new(client)),
            writers,
            subscriptions: Mutex::default(),
        }
    }

    fn client(&self, info: Option<Implementation>) -> Client {
        let mut client = self.client.lock();
        if let Some(info) = info {
            *client = client.named(info.title.as_ref().unwrap_or(&info.name));
        }
        client.clone()
    }

    fn announce(&self, info: Option<Implementation>) {
        let session = self.session.clone();
        let client = self.client(info);
        self.session.threads().spawn("presence", move |_| session.announce(&client)).ok();
    }

    fn reader(&self, uri: &str, context: &RequestContext<RoleServer>) -> Result<Reader, ErrorData> {
        Reader::of(uri, &self.session, self.client(context.client_info()))
    }

    async fn run(
        &self,
        name: &str,
        arguments: Value,
        context: &RequestContext<RoleServer>,
    ) -> CallToolResult {
        let (operation, its_arguments) = table().resolve(name, arguments.clone()).ok().unzip();
        let call = |turn| self.call(name.to_owned(), arguments.clone(), turn, context);
        let mut outcome = self.writers.run(operation, &context.ct, call).await;
        if operation.is_some_and(|operation| operation.name() == LIST_TOOLSETS) {
            outcome = outcome.map(|result| toolsets::complete(result, &self.options.listing));
        }

        // A caller that says how much it wants goes on by the tool's own offsets, and would miss what was cut.
        let has_own_limit = outcome.is_ok() && its_arguments.is_some_and(|given| given["limit"].is_number());
        let shown = |result| match self.options.whole_results || has_own_limit {
            true => result,
            false => first_page(&self.session, result),
        };
        match outcome {
            Ok(result) => success(picture_in(&result), shown(result)),
            Err(error) => CallToolResult::structured_error(shown(json!(error.with("ok", false)))),
        }
    }

    /// Runs the call on another thread, and passes its progress on.
    async fn call(
        &self,
        name: String,
        arguments: Value,
        turn: Option<Turn>,
        context: &RequestContext<RoleServer>,
    ) -> Result<Value, Error> {
        if context.ct.is_cancelled() {
            return Err(Error::cancelled());
        }
        let (report, mut reports) = mpsc::unbounded_channel();
        let job =
            CancelOnDrop(Job::reporting(move |progress: &Progress| drop(report.send(progress.clone()))));
        let session = self.session.clone();
        let client = self.client(context.client_info());
        let handle = job.0.clone();
        let mut call = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            session.call_as(&client, &name, arguments, &handle)
        });
        let mut percent = 0.0;
        loop {
            tokio::select! {
                biased;
                () = context.ct.cancelled() => return Err(Error::cancelled()),
                Some(Progress { stage, fraction, .. }) = reports.recv() => {
                    let Some(token) = context.meta.get_progress_token() else { continue };
                    percent = next_percent(percent, fraction);
                    let progress = ProgressNotificationParam::new(token, percent).with_total(100.0).with_message(stage);
                    context.peer.notify_progress(progress).await.ok();
                }
                outcome = &mut call => {
                    return outcome.unwrap_or_else(|_| Err(Error::new(ErrorCode::Internal, "humroll hit a fault. Please report this.")));
                }
            }
        }
    }
}

/// MCP wants progress to grow with every notification, also from stage to stage, and 100 means done.
fn next_percent(last: f64, fraction: Option<f32>) -> f64 {
    const END_OF_STAGE: f32 = 99.0;
    const LEAST_SHARE_OF_REST: f64 = 0.005;
    f64::from(fraction.unwrap_or_default() * END_OF_STAGE).max(last + (100.0 - last) * LEAST_SHARE_OF_REST)
}

fn tool(operation: &Operation, is_brief: bool) -> Tool {
    let effect = operation.effect();
    let is_read = effect == Effect::Reads;
    let mut annotations = ToolAnnotations::new().read_only(is_read).open_world(false);
    // MCP gives these two a meaning only for a write, and takes one not to be idempotent unless it says so.
    annotations.destructive_hint = (!is_brief || !is_read).then_some(effect == Effect::Destroys);
    annotations.idempotent_hint = (!is_brief).then_some(is_read);
    let arguments = if is_brief { operation.abridged_arguments() } else { operation.arguments() };
    let mut tool = Tool::new(operation.name(), operation.description().to_owned(), arguments);
    tool.output_schema = (!is_brief).then(|| Arc::new(output_schema(operation)));
    tool.with_annotations(annotations)
}

/// Some clients check a failure against this too, and throw in place of showing its message if it does not fit.
fn output_schema(operation: &Operation) -> Map<String, Value> {
    let failure = json!({
        "properties": { "ok": { "const": false }, "code": { "type": "string" }, "message": { "type": "string" } },
        "required": ["ok", "code", "message"],
    });
    Map::from_iter([
        ("type".to_owned(), json!("object")),
        ("anyOf".to_owned(), json!([operation.result_for_agents(), failure])),
    ])
}

fn picture_in(result: &Value) -> Option<ContentBlock> {
    let data = result["data"].as_str().filter(|_| result["mime"] == "image/png")?;
    Some(ContentBlock::image(data, "image/png"))
}

/// A model sees a picture only as an image, and would drown in its base64 as text.
fn success(picture: Option<ContentBlock>, result: Value) -> CallToolResult {
    let mut said = result.clone();
    if let Some(fields) = said.as_object_mut().filter(|_| picture.is_some()) {
        fields.remove("data");
    }
    let mut success = CallToolResult::structured(said);
    success.content.extend(picture);
    success.structured_content = Some(result);
    success
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_prompts()
            .enable_resources()
            .enable_resources_subscribe();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("humroll", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        self.announce(context.peer.peer_info().map(|info| info.client_info.clone()));
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        self.announce(context.client_info());
        let listing = &self.options.listing;
        let tools = listing.operations().map(|operation| tool(operation, listing.is_brief()));
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default().into();
        Ok(self.run(&request.name, arguments, &context).await.into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(prompts::list()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        prompts::get(&request.name, &request.arguments.unwrap_or_default()).map(Into::into)
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(resources::list()))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(ListResourceTemplatesResult::with_all_items(Vec::new()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let text = self.reader(&request.uri, &context)?.read().await?.to_string();
        let contents = ResourceContents::text(text, request.uri).with_mime_type("application/json");
        Ok(ReadResourceResult::new(vec![contents]).into())
    }

    async fn subscribe(
        &self,
        request: SubscribeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        let reader = self.reader(&request.uri, &context)?;
        let uri = reader.uri;
        let mut seen = reader.look().await;
        let mut watcher = JoinSet::new();
        watcher.spawn(async move {
            loop {
                reader.changed(&mut seen).await;
                if context
                    .peer
                    .notify_resource_updated(ResourceUpdatedNotificationParam::new(uri))
                    .await
                    .is_err()
                {
                    break;
                }
            }
        });
        self.subscriptions.lock().insert(uri, watcher);
        Ok(())
    }

    async fn unsubscribe(
        &self,
        request: UnsubscribeRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        self.subscriptions.lock().remove(request.uri.as_str());
        Ok(())
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        let known = resources::list().into_iter().map(|resource| resource.uri);
        let mut accepted = SubscriptionFilter::new();
        accepted.resource_subscriptions = requested
            .resource_subscriptions
            .as_ref()
            .map(|wanted| known.filter(|uri| wanted.contains(uri)).collect());
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut watchers = JoinSet::new();
        for uri in context.accepted().resource_subscriptions.iter().flatten() {
            let reader = self.reader(uri, context.request_context())?;
            let sink = context.sink().clone();
            watchers.spawn(async move {
                // The client has been told that it is listening, so it may have changed before this first look.
                let mut seen = reader.look().await;
                while sink.notify_resource_updated(reader.uri).await.is_ok() {
                    reader.changed(&mut seen).await;
                }
            });
        }
        context.cancelled().await;
        Ok(())
    }
}
