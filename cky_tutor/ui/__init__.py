"""The Streamlit front end: one page a file under pages/, and the parts that they share."""
